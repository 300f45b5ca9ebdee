"""The maximum-likelihood training step."""

from typing import Any, Self

import keras
import tensorflow as tf

from mtm_tf.data.batches import Batch
from mtm_tf.errors import ArgumentError
from mtm_tf.layers.component import serializable
from mtm_tf.layers.fixed_shapes import pairs_in_fixed_shape
from mtm_tf.layers.noise import Dropout
from mtm_tf.models.seq2seq import Seq2Seq
from mtm_tf.training.losses import token_losses
from mtm_tf.training.trainer import Trainer


@serializable
class LikelihoodTrainer(Trainer):
    """Trains a network on batches of tokens, by the mean cross-entropy of their target tokens.

    Example:
        trainer = LikelihoodTrainer(translator.model, translator.subwords.start_id)
        trainer.compile(keras.optimizers.Adam(1e-4))
        trainer.fit(pairs.map(lambda *texts: make_batch(*texts, translator.subwords)))

    Args:
        model: The network.
        start_id: The token that the decoder starts from.
        label_smoothing: The share of each target that is spread over all tokens, in training.
        accumulation: How many slices of a batch a device takes in turn, to save memory.
        seed: With the number of the step, it decides the dropout.
    """

    pads_for_xla = True

    def __init__(
        self,
        model: Seq2Seq,
        start_id: int,
        label_smoothing: float = 0.0,
        accumulation: int = 1,
        seed: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(model, accumulation, seed=seed, **kwargs)
        self.start_id, self.label_smoothing = start_id, label_smoothing
        self.built = True

    def call(self, inputs: Any, training: bool = False) -> tf.Tensor:
        """The network's log-probabilities."""
        return self.model(inputs, training=training)

    def tokenized(self, data: Any) -> Batch:
        if not isinstance(data, tuple) or len(data) != len(Batch._fields):
            raise ArgumentError("A LikelihoodTrainer takes the batches that make_batch gives.")
        return Batch(*data)

    def summed_loss(self, batch: Batch, seed: tf.Tensor | None) -> tf.Tensor:
        dropout = Dropout(self.model.config.dropout, seed)
        smoothing = 0.0 if seed is None else self.label_smoothing
        return tf.reduce_sum(token_losses(self.model, batch, self.start_id, smoothing, dropout))

    def in_fixed_shape(self, batch: Batch) -> Batch:
        return Batch(*pairs_in_fixed_shape(*batch))

    def size_of(self, batch: Batch) -> tf.Tensor:
        return tf.math.count_nonzero(batch.target_mask, dtype=tf.float32)

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "model": keras.saving.serialize_keras_object(self.model),
            "start_id": self.start_id,
            "label_smoothing": self.label_smoothing,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**config | {"model": keras.saving.deserialize_keras_object(config["model"])})
