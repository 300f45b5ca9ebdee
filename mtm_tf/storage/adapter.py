"""A stored adapter: `config.json`, which names its base model, and `adapter.safetensors`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import safetensors.numpy

from mtm_tf import lora
from mtm_tf.config.settings import Settings
from mtm_tf.errors import MtmError
from mtm_tf.files import atomic, read_json, write_json
from mtm_tf.storage.card import ModelCard
from mtm_tf.storage.folder import ADAPTER_FORMAT, CONFIG, folder_fingerprint
from mtm_tf.storage.source import ModelSource
from mtm_tf.storage.tensors import Weights, read_tensors, weights_checksum
from mtm_tf.text.lexicon import Lexicon
from mtm_tf.text.vocabulary import LEXICON, Vocabulary

_WEIGHTS = "adapter.safetensors"


class Base(Settings):
    location: str  # `hf://ID@COMMIT`, or a whole path
    sha256: str  # of its weights


@dataclass(frozen=True)
class AdapterFolder(ModelSource):
    """As a source of weights, it gives them merged."""

    path: Path
    base: Base
    base_model: ModelSource

    @classmethod
    def open(cls, path: Path, open_base: Callable[[str, str, str], ModelSource]) -> Self:
        values = read_json(path / CONFIG)
        base = Base.checked(values.pop("base", {}), path / CONFIG)
        card = ModelCard.resolve(values, {"format_version": 1}, origin=path / CONFIG)
        try:
            base_model = open_base(base.location, *card.languages)
        except MtmError as error:
            raise MtmError(
                f"{path} is an adapter, and needs its base model. {error} If the base has moved, "
                f"put its new place under base.location in {path / CONFIG}."
            ) from None
        return cls(str(path), card, path, base, base_model)

    @staticmethod
    def write(
        path: Path, card: ModelCard, adapter: Weights, base: Base, lexicon: Lexicon | None
    ) -> None:
        with atomic(path / _WEIGHTS) as draft:
            draft.write_bytes(safetensors.numpy.save(adapter))
        if lexicon:
            write_json(path / LEXICON, lexicon.model_dump())
        stored = {"format_version": ADAPTER_FORMAT, "base": base.model_dump()}
        write_json(path / CONFIG, card.stored() | stored)

    def adapter(self) -> Weights:
        return read_tensors(self.path / _WEIGHTS)

    def base_weights(self) -> Weights:
        weights = self.base_model.weights()
        if weights_checksum(weights) != self.base.sha256:
            raise MtmError(
                f"{self.name} is an adapter for other weights than {self.base.location} has now."
            )
        return weights

    def weights(self) -> Weights:
        try:
            return lora.merged(self.base_weights(), self.adapter())
        except KeyError as error:
            raise MtmError(f"{self.name} does not fit its base, which lacks {error}.") from None

    def vocabulary(self) -> Vocabulary:
        vocabulary = self.base_model.vocabulary()
        if (self.path / LEXICON).exists():
            return replace(vocabulary, lexicon=Lexicon.read(self.path / LEXICON))
        return vocabulary

    def fingerprint(self) -> str:
        return folder_fingerprint(self.card, self.path)
