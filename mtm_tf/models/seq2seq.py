"""What training and search need of a model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import ops

from mtm_tf.config.schema import ModelConfig
from mtm_tf.layers.component import Component
from mtm_tf.layers.embedding import SharedEmbedding
from mtm_tf.layers.noise import NO_DROPOUT, Dropout, dropout_seeds
from mtm_tf.layers.packing import Packing
from mtm_tf.layers.readout import Readout
from mtm_tf.layers.tensors import Tensor


class Step(NamedTuple):
    log_probs: Tensor  # [R, V]
    attention: Tensor  # [R, S]
    state: Any


class Seq2Seq(Component, keras.Model, ABC):
    """An encoder and a decoder, which have their weights from the start.

    The encoder's output is a nest of tensors with a row per sentence, and the decoder's state is
    one with a row per hypothesis. Search reorders and drops those rows without knowing what they
    hold.
    """

    config: ModelConfig
    embedding: SharedEmbedding

    def __init__(self, config: ModelConfig, vocabulary_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.config, self.vocabulary_size = config, vocabulary_size
        self.seed_generator = dropout_seeds(config.dropout, self.seed_for("dropout"))
        self.supports_jit = False

    @abstractmethod
    def encode(self, source: Tensor, mask: Tensor, dropout: Dropout = NO_DROPOUT) -> Any:
        """The encoder's output for a padded source batch, `[B, S]`."""

    @abstractmethod
    def decode(
        self, encoded: Any, previous: Tensor, packing: Packing, dropout: Dropout = NO_DROPOUT
    ) -> Readout:
        """The teacher-forced pass, from the token before each position, `[B, T]`."""

    @abstractmethod
    def initial_state(self, encoded: Any) -> Any:
        """The decoder's state before its first token, with one hypothesis per sentence."""

    @abstractmethod
    def step(
        self,
        previous: Tensor,
        position: Tensor,
        state: Any,
        encoded: Any,
        kernel: Tensor | None = None,
    ) -> Step:
        """Decodes one position for the tokens `[R]`. A sentence's hypotheses are adjacent rows.

        `kernel` is the embedding's `output_kernel`, if it has been made already.
        """

    def call(self, inputs: Sequence[Tensor], training: bool = False) -> Tensor:
        """Teacher-forced log-probabilities, `[B, T, V]`.

        `inputs` are the source's tokens and mask, `[B, S]`, and the token before each target
        position, `[B, T]`. Padding comes last.
        """
        source, source_mask, previous = inputs
        dropout = Dropout.drawn(self.config.dropout, self.seed_generator, training)
        packing = Packing(ops.ones_like(previous, dtype="bool"))
        encoded = self.encode(source, ops.cast(source_mask, "bool"), dropout)
        readout = self.decode(encoded, previous, packing, dropout)
        return packing.unpack(readout.log_probs(self.embedding))

    def compute_output_spec(self, inputs: Sequence[Tensor], training: bool = False) -> Tensor:
        return keras.KerasTensor((*inputs[2].shape, self.vocabulary_size), "float32")

    def get_config(self) -> dict[str, Any]:
        own = {"config": self.config.model_dump(), "vocabulary_size": self.vocabulary_size}
        return {**super().get_config(), **own, "seed": self.seed}

    def get_named_weights(self) -> dict[str, np.ndarray]:
        return {name: weight.numpy() for name, weight in self.named_weights()}

    def set_named_weights(self, values: Mapping[str, np.ndarray]) -> None:
        weights = dict(self.named_weights())
        if weights.keys() != values.keys():
            raise ValueError(f"the weight {min(weights.keys() ^ values.keys())} has no counterpart")
        for name, weight in weights.items():
            weight.assign(values[name])
