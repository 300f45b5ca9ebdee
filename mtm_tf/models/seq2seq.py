"""What training and search need of a model."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import ops

from mtm_tf.config.schema import ModelConfig
from mtm_tf.layers import Tensor
from mtm_tf.layers.basic import Layer
from mtm_tf.layers.embedding import SharedEmbedding
from mtm_tf.layers.noise import NO_DROPOUT, Dropout
from mtm_tf.layers.packing import Packing
from mtm_tf.layers.readout import Readout


class Step(NamedTuple):
    log_probs: Tensor  # [R, V]
    attention: Tensor  # [R, S]
    state: Any


class Seq2Seq(Layer, ABC):
    """An encoder and a decoder.

    Memory is a nest of tensors with a row per sentence, and state one with a row per hypothesis.
    Search reorders and drops those rows without knowing what they hold.
    """

    config: ModelConfig
    embedding: SharedEmbedding

    @abstractmethod
    def encode(self, source: Tensor, mask: Tensor, dropout: Dropout = NO_DROPOUT) -> Any:
        """The memory of a padded source batch, `[B, S]`."""

    @abstractmethod
    def decode(
        self, memory: Any, previous: Tensor, packing: Packing, dropout: Dropout = NO_DROPOUT
    ) -> Readout:
        """The teacher-forced pass, from the token before each position, `[B, T]`."""

    @abstractmethod
    def initial_state(self, memory: Any) -> Any:
        """The decoder's state before its first token, with one hypothesis per sentence."""

    @abstractmethod
    def step(
        self,
        previous: Tensor,
        position: Tensor,
        state: Any,
        memory: Any,
        kernel: Tensor | None = None,
    ) -> Step:
        """Decodes one position for the tokens `[R]`. A sentence's hypotheses are adjacent rows.

        `kernel` is the embedding's `output_kernel`, if it has been made already.
        """

    def call(self, source: Tensor, source_mask: Tensor, previous: Tensor) -> Tensor:
        """Teacher-forced log-probabilities, `[B, T, V]`."""
        packing = Packing(ops.ones_like(previous, dtype="bool"))
        readout = self.decode(self.encode(source, source_mask), previous, packing)
        return packing.unpack(readout.log_probs(self.embedding))

    def get_named_weights(self) -> dict[str, np.ndarray]:
        return {name: weight.numpy() for name, weight in _walk(self)}

    def set_named_weights(self, values: Mapping[str, np.ndarray]) -> None:
        weights = dict(_walk(self))
        if weights.keys() != values.keys():
            raise ValueError(f"the weight {min(weights.keys() ^ values.keys())} has no counterpart")
        for name, weight in weights.items():
            weight.assign(values[name])


def _walk(part: object, path: str = "") -> Iterator[tuple[str, keras.Variable]]:
    """Names weights by attribute, as in `encoder.0.attention.key.bias`. Model files rely on it."""
    if isinstance(part, keras.Variable):
        yield path.lstrip("."), part
    elif isinstance(part, list | Layer):
        children = enumerate(part) if isinstance(part, list) else vars(part).items()
        for name, child in children:
            if not str(name).startswith("_"):
                yield from _walk(child, f"{path}.{name}")
