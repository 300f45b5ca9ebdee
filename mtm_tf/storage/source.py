"""What a translator is made from, wherever it is kept."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from mtm_tf.files import fingerprint
from mtm_tf.storage.card import ModelCard
from mtm_tf.storage.tensors import Weights
from mtm_tf.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class ModelSource(ABC):
    """The card comes first, so that a mistake is found before any weight is read."""

    name: str
    card: ModelCard

    @abstractmethod
    def weights(self) -> Weights: ...

    @abstractmethod
    def vocabulary(self) -> Vocabulary: ...

    @abstractmethod
    def fingerprint(self) -> str:
        """Changes whenever the model does. A run records that of its starting model."""

    def lasting_location(self) -> str | None:
        """Where to find it again later, and from any folder."""
        return str(Path(self.name).resolve())


@dataclass(frozen=True)
class Snapshot(ModelSource):
    """A copy of a translator, in memory."""

    copied_weights: Weights
    copied_vocabulary: Vocabulary
    loaded_from: str | None = None

    def weights(self) -> Weights:
        return self.copied_weights

    def vocabulary(self) -> Vocabulary:
        return self.copied_vocabulary

    def lasting_location(self) -> str | None:
        return self.loaded_from

    def fingerprint(self) -> str:
        digests = [hashlib.sha256(each.tobytes()).hexdigest() for each in self.weights().values()]
        return fingerprint(self.card.stored(), digests)
