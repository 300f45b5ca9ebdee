"""What training and search need of a model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple, Self

import keras
import numpy as np
from keras import ops

from mtm_tf import lora
from mtm_tf.config.schema import ModelConfig, TransformerConfig
from mtm_tf.errors import ArgumentError
from mtm_tf.keras_internals import all_layers
from mtm_tf.layers.basic import Linear
from mtm_tf.layers.component import Component
from mtm_tf.layers.embedding import SharedEmbedding
from mtm_tf.layers.kernels import ON_TENSORFLOW
from mtm_tf.layers.noise import NO_DROPOUT, Dropout, dropout_seeds
from mtm_tf.layers.packing import Packing, packing_of
from mtm_tf.layers.readout import Readout
from mtm_tf.layers.tensors import Tensor


class State(NamedTuple):
    """A decoder's. Search reorders and drops the rows of its nests, whatever they hold."""

    own: Any  # with a row for each hypothesis
    shared: Any = ()  # with a row for each sentence, so that reordering a beam does not copy it


class Step(NamedTuple):
    log_probs: Tensor  # [R, V]
    attention: Tensor  # [R, S]
    state: State


class Seq2Seq(Component, keras.Model, ABC):
    """An encoder and a decoder, which have their weights from the start.

    The encoder's output is a nest of tensors with a row per sentence.
    """

    config: ModelConfig
    embedding: SharedEmbedding

    def __init__(self, config: ModelConfig, vocabulary_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.config, self.vocabulary_size = config, vocabulary_size
        self.seed_generator = dropout_seeds(config.dropout, self.seed_for("dropout"))
        self.lora_rank = 0

    @abstractmethod
    def encode(self, source: Tensor, mask: Tensor, dropout: Dropout = NO_DROPOUT) -> Any:
        """The encoder's output for a padded source batch, `[B, S]`."""

    @abstractmethod
    def decode(
        self, encoded: Any, previous: Tensor, packing: Packing, dropout: Dropout = NO_DROPOUT
    ) -> Readout:
        """The teacher-forced pass, from the token before each position, `[B, T]`."""

    @abstractmethod
    def initial_state(self, encoded: Any, room: Tensor | None = None) -> State:
        """The decoder's state before its first token, with one hypothesis per sentence.

        Under XLA it cannot grow, and needs `room`: the most steps, times the hypotheses of each.
        """

    @abstractmethod
    def step(
        self,
        previous: Tensor,
        position: Tensor,
        state: State,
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
        packing = packing_of(ops.ones_like(previous, dtype="bool"))
        encoded = self.encode(source, ops.cast(source_mask, "bool"), dropout)
        readout = self.decode(encoded, previous, packing, dropout)
        return packing.unpack(readout.log_probs(self.embedding))

    def compute_output_spec(self, inputs: Sequence[Tensor], training: bool = False) -> Tensor:
        return keras.KerasTensor((*inputs[2].shape, self.vocabulary_size), "float32")

    def enable_lora(self, rank: int, target_layer_names: Sequence[str] | None = None) -> None:
        """Freezes the network, and gives its linear layers low-rank adapters to train instead.

        Args:
            rank: Of each adapter.
            target_layer_names: Such as `["query", "value"]`. By default, every linear layer.
        """
        if not isinstance(self.config, TransformerConfig):
            raise ArgumentError("Only a Transformer takes adapters.")
        if self.lora_rank:
            raise ArgumentError("This network has adapters already.")
        linear = [layer for layer in all_layers(self) if isinstance(layer, Linear)]
        names = sorted({layer.name for layer in linear})
        targets = names if target_layer_names is None else list(target_layer_names)
        if rank < 1 or not targets or not set(targets) <= set(names):
            raise ArgumentError(
                f"Adapters need a positive rank, and layers among {', '.join(names)}."
            )
        for weight in self.weights:
            weight.trainable = False
        with self.distribute_strategy.scope() if ON_TENSORFLOW else nullcontext():
            for layer in linear:
                if layer.name in targets:
                    layer.enable_lora(rank)
        self.lora_rank, self._lora_targets = rank, tuple(targets)

    def get_config(self) -> dict[str, Any]:
        own = {"config": self.config.model_dump(), "vocabulary_size": self.vocabulary_size}
        adapters = {"lora": [self.lora_rank, list(self._lora_targets)]} if self.lora_rank else {}
        return {**super().get_config(), **own, "seed": self.seed, **adapters}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        model = super().from_config({key: config[key] for key in config if key != "lora"})
        if "lora" in config:
            model.enable_lora(*config["lora"])
        return model

    def get_named_weights(self) -> dict[str, np.ndarray]:
        """Those of a plain network, with any adapters merged into them."""
        values = {name: weight.numpy() for name, weight in self.named_weights()}
        base = {name: value for name, value in values.items() if not lora.is_factor(name)}
        return lora.merged(base, values)

    def set_named_weights(self, values: Mapping[str, np.ndarray]) -> None:
        """From a plain network's. Any adapters then change nothing."""
        weights = dict(self.named_weights())
        _assign({name: each for name, each in weights.items() if not lora.is_factor(name)}, values)
        for name, weight in weights.items():
            if name.endswith(lora.FACTOR_B):
                weight.assign(np.zeros(weight.shape))

    def share_equal_weights(self, other: "Seq2Seq") -> None:
        """Saves memory: TensorFlow keeps one copy of an assigned value until it is changed."""
        theirs = dict(other.named_weights())
        for name, weight in self.named_weights():
            if ops.all(ops.equal(weight, theirs[name])):
                weight.assign(theirs[name])

    def get_trained_weights(self) -> dict[str, np.ndarray]:
        """What training may change, and a checkpoint holds: all weights, or else the adapter."""
        return {name: weight.numpy() for name, weight in self._trained_weights().items()}

    def set_trained_weights(self, values: Mapping[str, np.ndarray]) -> None:
        _assign(self._trained_weights(), values)

    def _trained_weights(self) -> dict[str, keras.Variable]:
        # A warm start sets the output bias directly.
        return {
            name: weight
            for name, weight in self.named_weights()
            if not self.lora_rank or lora.is_factor(name) or weight is self.embedding.bias
        }


def _assign(weights: Mapping[str, keras.Variable], values: Mapping[str, np.ndarray]) -> None:
    if weights.keys() != values.keys():
        raise ValueError(f"the weight {min(weights.keys() ^ values.keys())} has no counterpart")
    for name, weight in weights.items():
        weight.assign(values[name])
