"""Everything that a run needs to resume, and the weights of its best evaluations."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import keras
import numpy as np
import safetensors.numpy

from mtm_tf.errors import MtmError
from mtm_tf.files import DRAFT, atomic
from mtm_tf.messages import warn
from mtm_tf.storage.tensors import read_tensors
from mtm_tf.training.state import RunState, with_current_names

# The older one is there in case the newer is damaged.
_KEPT = 2
_CRC = "crc32"


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def stored(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.folder.glob("state-*.safetensors"))

    def save(self, trainer: keras.Model, state: RunState) -> None:
        tensors = {
            **trainer.model.get_trained_weights(),
            **{
                f"optimizer.{i}": np.asarray(v.numpy())
                for i, v in enumerate(trainer.optimizer.variables)
            },
            "state": np.frombuffer(json.dumps(asdict(state)).encode(), np.uint8),
        }
        _write(self._path("state", state.step), tensors)
        # A draft is what a killed process left.
        for path in [*self.stored()[:-_KEPT], *self.folder.glob(f"{DRAFT}*")]:
            path.unlink()

    def restore(self, trainer: keras.Model) -> RunState:
        """Loads the newest sound checkpoint into `trainer`. Without any, the run begins."""
        for path in reversed(stored := self.stored()):
            try:
                tensors = _read(path)
            except MtmError as error:
                warn(f"Skipping a checkpoint: {error}")
                continue
            state = RunState(**with_current_names(json.loads(tensors.pop("state").tobytes())))
            for index, variable in enumerate(trainer.optimizer.variables):
                variable.assign(tensors.pop(f"optimizer.{index}"))
            trainer.model.set_trained_weights(tensors)
            return state
        if stored:
            # Beginning again would replace the run's best model with a worse one.
            raise MtmError(f"Every checkpoint in {self.folder} is damaged. Start in a new folder.")
        return RunState()

    def save_weights(self, step: int, weights: Mapping[str, np.ndarray]) -> None:
        _write(self._path("weights", step), weights)

    def keep_weights(self, steps: Sequence[int]) -> None:
        wanted = {self._path("weights", step) for step in steps}
        for path in set(self.folder.glob("weights-*.safetensors")) - wanted:
            path.unlink()

    def average(self, steps: Sequence[int]) -> dict[str, np.ndarray]:
        stored = [_read(self._path("weights", step)) for step in steps]
        return {name: np.mean([weights[name] for weights in stored], axis=0) for name in stored[0]}

    def _path(self, kind: str, step: int) -> Path:
        return self.folder / f"{kind}-{step:09d}.safetensors"


def _write(path: Path, tensors: Mapping[str, np.ndarray]) -> None:
    with atomic(path) as draft:
        draft.write_bytes(safetensors.numpy.save(dict(tensors), {_CRC: _crc(tensors)}))


def _read(path: Path) -> dict[str, np.ndarray]:
    tensors = read_tensors(path)
    with safetensors.safe_open(path, "numpy") as file:
        expected = (file.metadata() or {}).get(_CRC)
    if expected != _crc(tensors):
        raise MtmError(f"{path} is damaged: its checksum does not match.")
    return tensors


def _crc(tensors: Mapping[str, np.ndarray]) -> str:
    crc = 0
    for name in sorted(tensors):
        crc = zlib.crc32(name.encode() + tensors[name].tobytes(), crc)
    return str(crc)
