import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from mtm_tf import MtmError
from mtm_tf.rewards import load_classifier
from mtm_tf.rewards.meter import metered


class Handler(BaseHTTPRequestHandler):
    """Plays the server's scripted replies, then labels each text by whether it has `good`."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((time.monotonic(), self.headers["Authorization"], body))
        texts = body["inputs"] if isinstance(body["inputs"], list) else [body["inputs"]]
        results = [{"label": "pos" if "good" in text else "neg", "score": 0.9} for text in texts]
        usual = 200, {}, json.dumps({"results": results})
        status, headers, content = self.server.script.pop(0) if self.server.script else usual
        if status is None:
            time.sleep(1)
            return
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script = [], []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def service(server, tmp_path, monkeypatch):
    monkeypatch.setenv("SERVICE_KEY", "SECRET")

    def load(**changes):
        config = {
            "url": f"http://127.0.0.1:{server.server_port}/?key=${{SERVICE_KEY}}",
            "headers": {"Authorization": "Bearer ${SERVICE_KEY}"},
            "body": {"inputs": "{texts}", "model.name": "a"},
            "answer": "results",
        }
        (tmp_path / "service.yaml").write_text(yaml.safe_dump(config | changes))
        return load_classifier(tmp_path / "service.yaml")

    return load


def test_texts_go_in_batches_and_stay_text(server, service):
    texts = ['good "{texts}" $HOME', "bad\\", "good"]
    assert service(batch_size=2)(texts) == [{"pos": 0.9}, {"neg": 0.9}, {"pos": 0.9}]
    assert [request[1:] for request in server.requests] == [
        ("Bearer SECRET", {"inputs": batch, "model.name": "a"}) for batch in (texts[:2], texts[2:])
    ]


def test_a_service_may_take_one_text_and_give_only_a_label(service):
    classifier = service(body={"inputs": "{text}"}, answer="results[0].label")
    assert classifier(["good", "bad"]) == [{"pos": 1}, {"neg": 1}]


def test_it_retries_after_a_time_out_and_waits_as_long_as_asked(server, service):
    server.script += [(429, {"Retry-After": "1"}, ""), (None, {}, "")]
    assert service(timeout=0.5)(["good"]) == [{"pos": 0.9}]
    first, second, _ = (request[0] for request in server.requests)
    assert second - first >= 1


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((401, {}, "SECRET"), "status 401"),
        ((503, {}, ""), "status 503"),
        ((307, {"Location": "/elsewhere"}, ""), "status 307"),
        ((None, {}, ""), "no answer"),
        ((200, {}, "<html>SECRET"), "not the JSON expected"),
        ((200, {}, '{"results": []}'), "one answer for each"),
        ((200, {}, '{"results": [{"pos": 7}]}'), "between 0 and 1"),
    ],
)
def test_a_failure_is_named_without_keys_or_text(server, service, reply, cause):
    server.script.append(reply)
    with pytest.raises(MtmError, match=cause) as error:
        service(retries=0, timeout=0.5)(["SECRET"])
    assert "SECRET" not in str(error.value)
    assert len(server.requests) == 1


def test_a_missing_key_or_slot_is_named(service, monkeypatch):
    with pytest.raises(MtmError, match="body must hold"):
        service(body={"inputs": "texts"})
    monkeypatch.delenv("SERVICE_KEY")
    with pytest.raises(MtmError, match="environment variable SERVICE_KEY"):
        service()


def test_a_failed_job_pays_only_for_the_rest_and_stores_no_key(server, service, tmp_path):
    texts, cache = [f"good {n}" for n in range(5)], tmp_path / "answers"
    answered = 200, {}, json.dumps({"results": ["pos", "pos"]})
    server.script += [answered, (400, {}, "")]
    with (
        pytest.raises(MtmError, match="400"),
        metered(service(batch_size=2), cache, "", 5) as meter,
    ):
        meter(texts)
    with metered(service(batch_size=2), cache, "", 5) as meter:
        assert len(meter(texts)) == meter.calls == 5
    assert [body["inputs"] for *_, body in server.requests[2:]] == [texts[2:4], texts[4:]]
    assert b"SECRET" not in cache.read_bytes()
    assert b"good" not in cache.read_bytes()
