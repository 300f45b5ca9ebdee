"""An experiment is a chain of stages. Each has a folder named by all that it depends on, so a
second run skips what is done, resumes what is not, and never reuses a stale result."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from mtm_tf.files import fingerprint, private_folder, read_json, write_json
from mtm_tf.messages import say


class Stage(NamedTuple):
    key: str
    folder: Path
    result: Any


class Stages:
    def __init__(self, out: Path) -> None:
        self._models = out / "models"
        self._text = private_folder(out / "text")

    def model(self, name: str, inputs: Any, make: Callable[[Path], Any]) -> Stage:
        """A stage whose folder holds no text."""
        return self._run(self._models, name, inputs, make)

    def text(self, name: str, inputs: Any, make: Callable[[Path], Any]) -> Stage:
        """A stage that writes users' text, and so works inside the private folder."""
        return self._run(self._text, name, inputs, make)

    def _run(self, parent: Path, name: str, inputs: Any, make: Callable[[Path], Any]) -> Stage:
        key = fingerprint(name, inputs)
        folder = parent / f"{name}.{key}"
        done = folder / "stage.json"
        if not done.exists():
            say(f"== {name}")
            write_json(done, make(folder))
        return Stage(key, folder, read_json(done))
