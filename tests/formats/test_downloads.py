import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mtm_tf import MtmError
from mtm_tf.formats.downloads import download

CONTENT = b"bat\tuno\n" * 1000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(CONTENT[: self.server.lengths.pop(0)])

    def log_message(self, *_):
        pass


def test_a_cut_download_is_named_and_never_reused(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.lengths = [800, len(CONTENT)]
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/pairs.tsv"
        with pytest.raises(MtmError, match=r"Cannot download .*pairs\.tsv"):
            download(url, {})
        assert download(url, {}).read_bytes() == CONTENT
        server.shutdown()
