"""A stored model: `config.json`, `weights.safetensors` and its vocabulary. None holds code."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import safetensors.numpy

from mtm_tf.config.schema import ModelConfig, SearchConfig
from mtm_tf.config.settings import Settings
from mtm_tf.errors import MtmError
from mtm_tf.files import atomic, checksum, fingerprint, read_json, write_json
from mtm_tf.languages import Languages
from mtm_tf.text.vocabulary import LEXICON, Vocabulary

Weights = dict[str, np.ndarray]

# Format 2 is format 1 with a lexicon, which a release that knows none must not ignore.
FORMAT_VERSION = 2
FAITHFUL_CHRF = 50
_CONFIG, _WEIGHTS = "config.json", "weights.safetensors"
_MODEL_SUFFIXES = {".json", ".model", ".spm", ".safetensors", ".h5"}


class AdaptedTo(Settings):
    """The classifier that a model was adapted to."""

    classifier: str
    labels: tuple[str, ...]
    whole_texts: bool  # reads a text as one segment, not sentence by sentence
    drift_chrf: float = 100.0  # of its dev output, against the starting model's

    @property
    def is_faithful(self) -> bool:
        return self.drift_chrf >= FAITHFUL_CHRF


class ModelCard(Settings):
    """The content of `config.json`."""

    format_version: Literal[1, 2] = 1
    source_lang: str
    target_lang: str
    model: ModelConfig
    search: SearchConfig = SearchConfig()
    purpose: AdaptedTo | None = None

    @property
    def languages(self) -> Languages:
        return Languages(self.source_lang, self.target_lang)

    def stored(self) -> dict[str, Any]:
        """Without an absent purpose, so that a model's fingerprint is the same in every release."""
        return self.model_dump(exclude=None if self.purpose else {"purpose"})

    def notice(self) -> str | None:
        """What to tell someone who is about to read the model's output."""
        if self.purpose is None or self.purpose.is_faithful:
            return None
        return (
            f"Note: this model was adapted to the classifier {self.purpose.classifier}, and its "
            "output is not a faithful translation. Use it with mtm classify."
        )


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    card: ModelCard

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
                return cls(path, ModelCard.resolve(values, origin=config))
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
        files = sorted(path for path in self.path.iterdir() if path.suffix in _MODEL_SUFFIXES)
        return fingerprint(self.card.stored(), list(map(checksum, files)))


def read_tensors(path: Path) -> dict[str, np.ndarray]:
    try:
        return safetensors.numpy.load_file(path)
    except safetensors.SafetensorError as error:
        raise MtmError(f"{path} is damaged: {error}") from None
