"""Refusing, before any work, an `--output` that would destroy something."""

from collections.abc import Iterable
from pathlib import Path

from mtm_tf.errors import MtmError


def refuse_to_overwrite(output: str | None, inputs: Iterable[str | None]) -> None:
    if output and Path(output).is_file():
        for path in (each for name in filter(None, inputs) for each in (name, *name.split(","))):
            if Path(path).exists() and Path(path).samefile(output):
                raise MtmError(f"--output would overwrite the input {path}.")
