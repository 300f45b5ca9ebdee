"""A stored model: `config.json`, `weights.safetensors` and its vocabulary. None holds code."""

from collections.abc import Mapping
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
FORMAT_VERSION = 2
_CONFIG, _WEIGHTS = "config.json", "weights.safetensors"
_MODEL_SUFFIXES = {".json", ".model", ".spm", ".safetensors", ".h5"}


@dataclass(frozen=True)
class ModelFolder(ModelSource):
    path: Path

    @classmethod
    def open(cls, location: str | Path) -> "ModelFolder":
        """Opens a model folder, or a training run's final model, or its best so far."""
        for path in Path(location), Path(location, "model"), Path(location, "best"):
            if (config := path / _CONFIG).is_file():
                values = read_json(config)
                version = values.get("format_version") if isinstance(values, dict) else None
                if not isinstance(version, int):
                    raise MtmError(f"{path} was not written by mtm_tf.")
                if version > FORMAT_VERSION:
                    raise MtmError(f"{path} has format version {version}: upgrade mtm_tf.")
                if version == 2 and not (path / LEXICON).is_file():
                    raise MtmError(f"{path} lacks its {LEXICON}.")
                return cls(str(path), ModelCard.resolve(values, origin=config), path)
        raise MtmError(f"{location} is neither a model folder nor a training run with a model.")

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
            path / _CONFIG, card.stored() | {"format_version": 2 if vocabulary.lexicon else 1}
        )

    def weights(self) -> Weights:
        return read_tensors(self.path / _WEIGHTS)

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.read(self.path)

    def fingerprint(self) -> str:
        return folder_fingerprint(self.card, self.path)


def folder_fingerprint(card: ModelCard, folder: Path) -> str:
    files = sorted(path for path in folder.iterdir() if path.suffix in _MODEL_SUFFIXES)
    return fingerprint(card.stored(), list(map(checksum, files)))
