"""A stored model: `config.json`, `weights.safetensors` and its vocabulary. None holds code."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy

from mtm_tf.errors import MtmError
from mtm_tf.files import atomic, checksum, fingerprint, read_json, write_json
from mtm_tf.storage.card import ModelCard
from mtm_tf.storage.source import ModelSource
from mtm_tf.storage.tensors import Weights, read_tensors
from mtm_tf.text.vocabulary import LEXICON, Vocabulary

# Format 2 is format 1 with a lexicon, which a release that knows none must not ignore.
# Format 3 is an adapter.
FORMAT_VERSION = ADAPTER_FORMAT = 3
CONFIG, _WEIGHTS = "config.json", "weights.safetensors"
_MODEL_SUFFIXES = {".json", ".model", ".spm", ".safetensors", ".h5"}


@dataclass(frozen=True)
class ModelFolder(ModelSource):
    path: Path

    @classmethod
    def open(cls, location: str | Path) -> ModelFolder:
        path, version = find_model(location)
        if version == 2 and not (path / LEXICON).is_file():
            raise MtmError(f"{path} lacks its {LEXICON}.")
        return cls(
            str(path), ModelCard.resolve(read_json(path / CONFIG), origin=path / CONFIG), path
        )

    @classmethod
    def write(
        cls, path: Path, card: ModelCard, weights: Mapping[str, np.ndarray], vocabulary: Vocabulary
    ) -> None:
        files = {**vocabulary.files(), _WEIGHTS: safetensors.numpy.save(dict(weights))}
        for name, content in files.items():
            with atomic(path / name) as draft:
                draft.write_bytes(content)
        # Last, because it is what marks the folder as a model.
        write_json(
            path / CONFIG, card.stored() | {"format_version": 2 if vocabulary.lexicon else 1}
        )

    def weights(self) -> Weights:
        return read_tensors(self.path / _WEIGHTS)

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.read(self.path)

    def fingerprint(self) -> str:
        return folder_fingerprint(self.card, self.path)


def find_model(location: str | Path) -> tuple[Path, int]:
    """A model folder, or a training run's final model, or its best so far. With its format."""
    for path in Path(location), Path(location, "model"), Path(location, "best"):
        if (path / CONFIG).is_file():
            values = read_json(path / CONFIG)
            version = values.get("format_version") if isinstance(values, dict) else None
            if not isinstance(version, int):
                raise MtmError(f"{path} was not written by mtm_tf.")
            if version > FORMAT_VERSION:
                raise MtmError(f"{path} has format version {version}: upgrade mtm_tf.")
            return path, version
    raise MtmError(f"{location} is neither a model folder nor a training run with a model.")


def folder_fingerprint(card: ModelCard, folder: Path, other_files: Iterable[Path] = ()) -> str:
    files = {path for path in folder.iterdir() if path.suffix in _MODEL_SUFFIXES}
    return fingerprint(card.stored(), list(map(checksum, sorted(files.union(other_files)))))
