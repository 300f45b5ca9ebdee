import datetime
import gzip
import json
import threading
import time
from contextlib import suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from mtm_tf import MtmError, classify
from mtm_tf.rewards import load_classifier
from mtm_tf.rewards.meter import metered

TRICKLE = object()


def by_the_word_good(request):
    texts = request.body["inputs"]
    texts = texts if isinstance(texts, list) else [texts]
    results = [{"label": "pos" if "good" in text else "neg", "score": 0.9} for text in texts]
    return {"results": results}


class Handler(BaseHTTPRequestHandler):
    """Plays the server's scripted replies, and then what its `answer` makes of each request."""

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], self.body))
        if self.server.script:
            status, headers, content = self.server.script.pop(0)
        else:
            status, headers, content = 200, {}, json.dumps(self.server.answer(self))
        if status is None:
            self.server.closing.wait(1)
            return
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if content is TRICKLE:
            with suppress(ConnectionError):
                while not self.server.closing.wait(0.02):
                    self.wfile.write(b" ")
        else:
            self.wfile.write(content.encode() if isinstance(content, str) else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script, server.answer = [], [], by_the_word_good
        server.closing = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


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


def test_keys_and_dates_are_sent_in_the_body_and_never_put_into_a_text(server, service):
    day = datetime.date(2024, 5, 1)
    body = {"inputs": "Of: {text}", "key": "${SERVICE_KEY}", "since": day, "price": "$USD {x}"}
    classifier = service(body=body, headers={"Authorization": day}, answer="results[0]")
    assert classifier(["good ${SERVICE_KEY} {text}", " "]) == [{"pos": 0.9}, {"neg": 0.9}]
    rest = {"key": "SECRET", "since": "2024-05-01", "price": "$USD {x}"}
    assert [request[1:] for request in server.requests] == [
        ("2024-05-01", {"inputs": "Of: good ${SERVICE_KEY} {text}", **rest}),
        ("2024-05-01", {"inputs": "Of: .", **rest}),
    ]


@pytest.mark.parametrize(
    ("reply", "wait"),
    [
        ((429, {"Retry-After": "1.5"}, ""), 1.5),
        ((503, {"Retry-After": "120"}, ""), 120),
        ((429, {"Retry-After": "soon"}, ""), 5),
        ((429, {"Retry-After": "-3"}, ""), 5),
        ((500, {}, ""), 1),
        ((None, {}, ""), 1),
        ((200, {"Content-Length": "99"}, '{"results'), 1),
        ((200, {"Transfer-Encoding": "chunked"}, '9\r\n{"res'), 1),
        ((200, {}, '{"results'), 1),
        ((200, {"Content-Length": "9999"}, TRICKLE), 1),
    ],
)
def test_a_passing_fault_is_retried_after_an_announced_wait(
    server, service, waits, capfd, reply, wait
):
    server.script.append(reply)
    assert service(timeout=0.4)(["good"]) == [{"pos": 0.9}]
    assert waits[0] == wait
    said = capfd.readouterr().err
    assert f"Waiting {wait} s before retry 1 of 5." in said
    assert "SECRET" not in said


def test_it_waits_until_a_date(server, service, waits):
    server.script.append((429, {"Retry-After": formatdate(time.time() + 100, usegmt=True)}, ""))
    service()(["good"])
    assert waits == [pytest.approx(100, abs=10)]


def test_it_outlasts_a_quota_of_a_minute(server, service, waits):
    server.script += [(429, {}, "")] * 5
    assert service()(["good"]) == [{"pos": 0.9}]
    assert waits == [5, 10, 20, 40, 60]


def test_a_day_s_wait_is_named_and_not_begun(server, service, waits):
    server.script.append((429, {"Retry-After": "86400"}, ""))
    with pytest.raises(MtmError, match=r"a wait of 86400 s.*max_wait"):
        service()(["good"])
    assert not waits


def test_a_compressed_reply_is_read(server, service):
    content = gzip.compress(json.dumps({"results": ["sí"], "padding": " " * 200_000}).encode())
    headers = {"Content-Encoding": "gzip", "Content-Length": len(content)}
    server.script.append((200, headers, content))
    assert service()(["good"]) == [{"sí": 1}]


def test_a_refusal_shows_the_shape_of_the_reply_and_none_of_its_strings(server, service):
    answer = {"id": 1, "pos": 0.3, "neg": 0.7}
    server.answer = lambda _: {"results": [answer], "Aitor": "Aitor", "SECRET": None, "a b": True}
    with pytest.raises(MtmError) as error:
        service()(["Aitor is ill"])
    shape = "{results: [1 x {id: number, pos: number, neg: number}], ?: text, ?: null, ?: bool}"
    assert str(error.value).endswith(f"has the shape {shape}.")
    assert service(answer="results[*].{pos: pos, neg: neg}")(["a"]) == [{"pos": 0.3, "neg": 0.7}]


def test_a_regression_s_whole_number_is_a_value(server, service):
    server.answer = lambda request: {"results": list(map(json.loads, request.body["inputs"]))}
    assert service(batch_size=1, regression=True)(["1", "0.5"]) == [1.0, 0.5]
    results = classify(["1", "0.5", "0"], service(batch_size=1))
    assert [result.label for result in results] == [1.0, 0.5, 0.0]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((401, {}, "SECRET"), "status 401. Check its key"),
        ((413, {}, ""), "lower batch_size"),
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
    with pytest.raises(MtmError, match="each must hold"):
        service(each=["text"])
    with pytest.raises(MtmError, match="environment variable NO_SUCH_KEY"):
        service(body={"inputs": "{texts}", "key": "${NO_SUCH_KEY}"})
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
