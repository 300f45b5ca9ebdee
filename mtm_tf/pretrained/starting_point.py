"""The model that a fine-tuning starts from, and how its results are stored."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from mtm_tf import lora
from mtm_tf.config.schema import TransformerConfig
from mtm_tf.errors import MtmError
from mtm_tf.pretrained import open_model
from mtm_tf.pretrained.hub import HUB
from mtm_tf.storage.adapter import AdapterFolder, Base
from mtm_tf.storage.card import ModelCard
from mtm_tf.storage.folder import ModelFolder
from mtm_tf.storage.source import ModelSource, Snapshot
from mtm_tf.storage.tensors import Weights, weights_checksum
from mtm_tf.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from mtm_tf.models.seq2seq import Seq2Seq


@dataclass(frozen=True)
class StartingPoint:
    """Its methods take a network's `get_trained_weights`: an adapter, or else all weights."""

    source: ModelSource
    # Where the frozen weights can be found again. Without that, results are stored whole.
    base: Base | None
    has_adapter: bool

    @classmethod
    def load_into(cls, model: Seq2Seq, source: ModelSource, lora_rank: int) -> Self:
        """Gives `model` the weights, and an adapter if there is a rank."""
        if not lora_rank:
            model.set_named_weights(source.weights())
            return cls(source, None, has_adapter=False)
        if isinstance(source, AdapterFolder) and lora.rank_of(source.adapter()) in (0, lora_rank):
            # It goes on, so that the result needs only the same base.
            model.set_named_weights(source.base_weights())
            model.enable_lora(lora_rank)
            model.set_trained_weights(model.get_trained_weights() | source.adapter())
            return cls(source, source.base, has_adapter=True)
        model.set_named_weights(weights := source.weights())
        model.enable_lora(lora_rank)
        return cls(source, base_for(source, weights), has_adapter=True)

    def write(self, path: Path, card: ModelCard, trained: Weights, vocabulary: Vocabulary) -> None:
        if self.base:
            AdapterFolder.write(path, card, trained, self.base, vocabulary.lexicon)
        else:
            whole = lora.merged(self.source.weights(), trained) if self.has_adapter else trained
            ModelFolder.write(path, card, whole, vocabulary)


def base_for(source: ModelSource, weights: Weights) -> Base | None:
    """`None` if no stored model has these weights."""
    if (location := source.lasting_location()) is None:
        return None
    digest = weights_checksum(weights)
    if isinstance(source, Snapshot):
        # It may have been trained since it was loaded.
        stored = open_model(location, *source.card.languages)
        if isinstance(stored, AdapterFolder) and stored.base.sha256 == digest:
            return stored.base
        if weights_checksum(stored.weights()) != digest:
            return None
    return Base(location=location, sha256=digest)


def is_on_the_hub(source: ModelSource) -> bool:
    """Whether an adapter for it would have a base that can always be fetched again."""
    return base_location(source).startswith(HUB)


def base_location(source: ModelSource) -> str:
    """Empty for a model that is only in memory."""
    if isinstance(source, AdapterFolder):
        return source.base.location
    return source.lasting_location() or ""


def require_adaptable(source: ModelSource | None, lora_rank: int) -> None:
    if lora_rank and not (source and isinstance(source.card.model, TransformerConfig)):
        raise MtmError("An adapter (lora_rank) needs a Transformer to start from.")
