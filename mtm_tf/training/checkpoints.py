"""Everything that a run needs to resume, and the weights of its best evaluations."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import keras
import numpy as np
import safetensors.numpy

from mtm_tf.errors import MtmError
from mtm_tf.files import DRAFT, atomic
from mtm_tf.storage.folder import read_tensors
from mtm_tf.terminal import say

# The older one is there in case the newer is damaged.
_KEPT = 2
_CRC = "crc32"


@dataclass
class RunState:
    step: int = 0
    position: tuple[int, int] = (0, 0)  # in the stream of batches
    other_positions: list[tuple[int, int]] = field(default_factory=list)  # of further workers
    target_tokens: int = 0
    recent_losses: list[float] = field(default_factory=list)  # since the last evaluation
    recent_logs: dict[str, list[float]] = field(default_factory=dict)  # other scalars, likewise
    history: list[dict[str, float]] = field(default_factory=list)  # one entry an evaluation

    def position_of(self, worker: int) -> tuple[int, int]:
        """A worker that is new to the run starts where the chief is."""
        return dict(enumerate(self.other_positions, 1)).get(worker, self.position)

    def ranked_steps(self, metric: str) -> list[int]:
        """The evaluated steps, best first. Ties go to the earlier."""
        return [int(entry["step"]) for entry in sorted(self.history, key=lambda e: -e[metric])]

    def evaluations_since_best(self, metric: str) -> int:
        scores = [entry[metric] for entry in self.history]
        return len(scores) - 1 - scores.index(max(scores)) if scores else 0


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def stored(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.folder.glob("state-*.safetensors"))

    def save(self, trainer: keras.Model, state: RunState) -> None:
        tensors = {
            **trainer.model.get_named_weights(),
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
                say(f"Skipping a checkpoint: {error}")
                continue
            state = RunState(**json.loads(tensors.pop("state").tobytes()))
            for index, variable in enumerate(trainer.optimizer.variables):
                variable.assign(tensors.pop(f"optimizer.{index}"))
            trainer.model.set_named_weights(tensors)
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
