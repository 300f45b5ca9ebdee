"""Calls the functions of transformers_side.py, in the Python that `REFERENCE_PYTHON` names."""

import json
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile


class Reference:
    def __init__(self, python):
        self._command = [python, Path(__file__).with_name("transformers_side.py")]
        self._process = None

    def __getattr__(self, function):
        return partial(self._call, function)

    def close(self):
        if self._process:
            self._process.communicate()
            self._process = None

    def _call(self, function, *arguments, **options):
        if not self._process:
            self._log = TemporaryFile("w+")  # noqa: SIM115
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._log}
            self._process = subprocess.Popen(self._command, text=True, **pipes)
        request = json.dumps([function, arguments, options], default=_plain)
        print(request, file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            self.close()
            self._log.seek(0)
            raise RuntimeError(self._log.read())
        return json.loads(answer)


def _plain(value):
    return value.tolist() if hasattr(value, "tolist") else str(value)
