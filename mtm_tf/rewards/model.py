"""A frozen BERT-family classifier, from text to probabilities in one graph."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import tensorflow as tf

from mtm_tf.errors import MtmError
from mtm_tf.pretrained.bert import TextModel
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.rewards.predictions import Classifier, Prediction

_BATCH_TOKENS = 2048  # with padding


class ModelClassifier(Classifier):
    """`labels` is empty for a regression model, which has one output."""

    def __init__(self, model: TextModel, checkpoint: Checkpoint) -> None:
        self.model, self.labels, self._checkpoint = model, model.labels, checkpoint
        name = checkpoint.name
        self.name = name if name.startswith("hf://") else Path(name).resolve().name
        self._graph = tf.function(
            self.predict_tensor, input_signature=[tf.TensorSpec([None], tf.string)], autograph=False
        )

    @classmethod
    def load(cls, checkpoint: Checkpoint) -> "ModelClassifier":
        if checkpoint.config.get("problem_type") == "multi_label_classification":
            raise MtmError(
                f"{checkpoint.name} gives several labels to a text, which is not supported."
            )
        return cls(TextModel(checkpoint), checkpoint)

    @cached_property
    def identity(self) -> str:  # type: ignore[override]
        return self._checkpoint.fingerprint()

    def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        rows = self._graph(tf.constant(texts, tf.string)).numpy().tolist()
        return [dict(zip(self.labels, row, strict=True)) if self.labels else row[0] for row in rows]

    def predict_tensor(self, texts: tf.Tensor) -> tf.Tensor:
        """`[texts, labels]` probabilities, or `[texts, 1]` values. Batches hold like lengths."""
        tokens = self.model.tokenize(texts)
        lengths = tf.cast(tokens.row_lengths(), tf.int32)
        order = tf.argsort(lengths, direction="DESCENDING", stable=True)

        def predict_batch(first: tf.Tensor, logits: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            last = first + tf.maximum(_BATCH_TOKENS // lengths[order[first]], 1)
            rows = order[first:last]
            found = self.model(*self.model.pad(tf.gather(tokens, rows)))
            return last, tf.tensor_scatter_nd_update(logits, rows[:, None], found)

        count = tf.size(order)
        _, logits = tf.while_loop(
            lambda first, _: first < count,
            predict_batch,
            (0, tf.zeros([count, max(len(self.labels), 1)])),
            parallel_iterations=1,
        )
        return tf.nn.softmax(logits) if self.labels else logits
