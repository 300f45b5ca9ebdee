"""Frozen classifiers that go from text to probabilities in one graph, which can be exported."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import keras
import numpy as np
import tensorflow as tf

from mtm_tf.errors import MtmError
from mtm_tf.messages import warn
from mtm_tf.pretrained.bert import TextModel
from mtm_tf.pretrained.bert_files import load_text_model
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.rewards.answers import ROUNDING
from mtm_tf.rewards.predictions import Classifier, Prediction
from mtm_tf.rewards.scores import ScoreFormat

_BATCH_TOKENS = 2048  # with padding


class ModelClassifier(Classifier):
    """`labels` is empty for a regression, which has one output."""

    def __init__(
        self,
        model: keras.Model,
        name: str,
        form: ScoreFormat,
        columns: int,
        fingerprint: Callable[[], str],
    ) -> None:
        self.model, self.name, self.labels = model, name, form.names(columns, name)
        self._logits, self._columns, self._fingerprint = form.logits, columns, fingerprint
        self._graph = tf.function(
            self.predict_tensor, input_signature=[tf.TensorSpec([None], tf.string)], autograph=False
        )

    @cached_property
    def identity(self) -> str:  # type: ignore[override]
        return self._fingerprint()

    @abstractmethod
    def prepare(self, texts: tf.Tensor) -> tuple[Any, tf.Tensor]:
        """The model's inputs, with a row for each text, and about how many tokens each has."""

    @abstractmethod
    def outputs(self, inputs: Any) -> tf.Tensor:
        """The model's outputs for some rows of those inputs."""

    def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        scores = self._graph(tf.constant(texts, tf.string)).numpy()
        if not np.isfinite(scores).all():
            raise MtmError(f"{self.name} gave a score that is not a finite number.")
        if self.labels and np.any((scores < 0) | (scores > 1 + ROUNDING)):
            raise MtmError(
                f"{self.name} gave scores that are not probabilities. If they are logits, pass "
                "logits=True."
            )
        rows = scores.tolist()
        return [dict(zip(self.labels, row, strict=True)) if self.labels else row[0] for row in rows]

    def predict_tensor(self, texts: tf.Tensor) -> tf.Tensor:
        """`[texts, labels]` probabilities, or `[texts, 1]` values. Batches hold like lengths."""
        inputs, lengths = self.prepare(texts)
        order = tf.argsort(lengths, direction="DESCENDING", stable=True)

        def predict_batch(first: tf.Tensor, scores: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            last = first + tf.maximum(_BATCH_TOKENS // lengths[order[first]], 1)
            rows = order[first:last]
            found = self.outputs(tf.nest.map_structure(lambda each: tf.gather(each, rows), inputs))
            found = tf.reshape(tf.cast(found, tf.float32), [-1, self._columns])
            return last, tf.tensor_scatter_nd_update(scores, rows[:, None], found)

        count = tf.size(order)
        _, scores = tf.while_loop(
            lambda first, _: first < count,
            predict_batch,
            (0, tf.zeros([count, self._columns])),
            parallel_iterations=1,
        )
        if not self.labels:
            return scores
        if self.multi_label:
            return tf.sigmoid(scores)
        if self._columns == 1:
            scores = tf.concat([tf.zeros_like(scores) if self._logits else 1 - scores, scores], 1)
        return tf.nn.softmax(scores) if self._logits else scores


class BertClassifier(ModelClassifier):
    def __init__(
        self, model: TextModel, name: str, form: ScoreFormat, fingerprint: Callable[[], str]
    ) -> None:
        if form.logits is False:
            raise MtmError(f"{name} gives logits.")
        own = ScoreFormat(form.labels or model.labels, logits=True)
        columns = max(len(model.labels), 1)
        super().__init__(model, name, own, columns, lambda: form.identity(fingerprint()))
        self._has_warned_of_length = False
        self._most_tokens = tf.function(
            lambda texts: tf.reduce_max(self.prepare(texts)[1]),
            input_signature=[tf.TensorSpec([None], tf.string)],
            autograph=False,
        )

    @classmethod
    def load(cls, checkpoint: Checkpoint, form: ScoreFormat) -> Self:
        name = checkpoint.name
        name = name if name.startswith("hf://") else Path(name).resolve().name
        classifier = cls(load_text_model(checkpoint), name, form, checkpoint.fingerprint)
        if checkpoint.config.get("problem_type") == "multi_label_classification":
            if not checkpoint.labels():
                raise MtmError(f"{name} is a multi-label classifier with only one label.")
            classifier.multi_label = True
        return classifier

    def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        if not self._has_warned_of_length and self._cuts_any(texts):
            self._has_warned_of_length = True
            warn(f"{self.name} reads only the first {self.model.max_tokens} tokens of a long text.")
        return super().__call__(texts)

    def _cuts_any(self, texts: Sequence[str]) -> bool:
        limit = self.model.max_tokens
        # A token is at least a byte, which spares most texts from being tokenised twice.
        long = [text for text in texts if len(text.encode()) >= limit]
        return bool(long) and int(self._most_tokens(tf.constant(long))) >= limit

    def prepare(self, texts: tf.Tensor) -> tuple[tf.RaggedTensor, tf.Tensor]:
        tokens = self.model.tokenize(texts)
        return tokens, tf.cast(tokens.row_lengths(), tf.int32)

    def outputs(self, inputs: tf.RaggedTensor) -> tf.Tensor:
        return self.model(self.model.pad(inputs))
