"""The classifier's training step."""

from typing import Any, NamedTuple, Self

import keras
import tensorflow as tf
from keras import ops

from mtm_tf.formats.labelled import label_key
from mtm_tf.layers.component import serializable
from mtm_tf.pretrained.bert import TextModel
from mtm_tf.training.trainer import Trainer


class LabelledBatch(NamedTuple):
    ids: tf.Tensor  # [B, S]
    mask: tf.Tensor
    targets: tf.Tensor  # [B]: a label's index, or a regression's value


@serializable
class ClassifierTrainer(Trainer):
    """Descends the mean cross-entropy, or a regression's mean squared error."""

    def __init__(self, model: TextModel, accumulation: int = 1, **kwargs: Any) -> None:
        super().__init__(model, accumulation, **kwargs)
        self.built = True

    def call(self, inputs: Any) -> tf.Tensor:
        return self.model(inputs)

    def make_batch(self, texts: tf.Tensor, labels: tf.Tensor) -> LabelledBatch:
        """For a dataset's `map`. Labels are spelled as `label_key` spells them."""
        if names := list(map(label_key, self.model.labels)):
            targets = tf.cast(tf.argmax(labels[:, None] == names, axis=1), tf.float32)
        else:
            targets = tf.strings.to_number(labels)
        ids, mask = self.model.pad(self.model.tokenize(texts))
        return LabelledBatch(ids, mask, targets)

    def summed_loss(self, batch: LabelledBatch, seed: tf.Tensor | None) -> tf.Tensor:
        logits = self.model((batch.ids, batch.mask))
        if self.model.labels:
            losses = ops.sparse_categorical_crossentropy(batch.targets, logits, from_logits=True)
        else:
            losses = ops.square(logits[:, 0] - batch.targets)
        return ops.sum(losses)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "model": keras.saving.serialize_keras_object(self.model)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**config | {"model": keras.saving.deserialize_keras_object(config["model"])})
