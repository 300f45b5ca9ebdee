"""A frozen BERT-family classifier, from text to probabilities in one graph."""

from collections.abc import Sequence

import tensorflow as tf

from mtm_tf.errors import MtmError
from mtm_tf.pretrained.bert import load_text_model
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.rewards.predictions import Classifier, Prediction

_BATCH_TEXTS = 32


class ModelClassifier(Classifier):
    """`labels` is empty for a regression model, which has one output."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        if checkpoint.config.get("problem_type") == "multi_label_classification":
            raise MtmError(
                f"{checkpoint.name} gives several labels to a text, which is not supported."
            )
        self.checkpoint = checkpoint
        self.model = load_text_model(checkpoint)
        self._outputs: int = self.model.network.output.shape[-1]
        names = checkpoint.config.get("id2label", {})
        self.labels = [
            names.get(str(i), f"LABEL_{i}") for i in range(self._outputs) if self._outputs > 1
        ]
        self._graph = tf.function(
            self.predict_tensor, input_signature=[tf.TensorSpec([None], tf.string)], autograph=False
        )

    def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        rows = self._graph(tf.constant(texts, tf.string)).numpy().tolist()
        return [dict(zip(self.labels, row, strict=True)) if self.labels else row[0] for row in rows]

    def predict_tensor(self, texts: tf.Tensor) -> tf.Tensor:
        """`[texts, labels]` probabilities, or `[texts, 1]` values. Batches hold like lengths."""
        tokenizer, network = self.model.tokenizer, self.model.network
        tokens = tokenizer.tokenize(texts)[:, : self.model.max_tokens - 2]
        column = [tokens.nrows(), 1]
        start, end = (
            tf.fill(column, tokenizer.start_token_id),
            tf.fill(column, tokenizer.end_token_id),
        )
        tokens = tf.concat([start, tokens, end], axis=1)
        order = tf.argsort(tokens.row_lengths(), stable=True)

        def predict_batch(first: tf.Tensor, logits: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            rows = order[first : first + _BATCH_TEXTS]
            batch = tf.gather(tokens, rows)
            ids = batch.to_tensor(tokenizer.pad_token_id)
            inputs = {
                "token_ids": ids,
                "padding_mask": tf.sequence_mask(batch.row_lengths(), dtype=tf.int32),
                "segment_ids": tf.zeros_like(ids),
            }
            found = network({name: inputs[name] for name in network.input}, training=False)
            return first + _BATCH_TEXTS, tf.tensor_scatter_nd_update(logits, rows[:, None], found)

        count = tf.size(order)
        _, logits = tf.while_loop(
            lambda first, _: first < count,
            predict_batch,
            (0, tf.zeros([count, self._outputs])),
            parallel_iterations=1,
        )
        return tf.nn.softmax(logits) if self.labels else logits
