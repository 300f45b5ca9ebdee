"""Token embeddings, and the output layer that shares them."""

import keras
from keras import ops

from mtm_tf.layers import Tensor
from mtm_tf.layers.basic import Layer


class SharedEmbedding(Layer):
    """One table for the source, the target and, if `tied`, the output layer."""

    def __init__(
        self, vocabulary_size: int, width: int, scaled: bool = True, tied: bool = True
    ) -> None:
        super().__init__()
        self.scale = width**0.5 if scaled else 1.0

        def new_table() -> keras.Variable:
            initializer = keras.initializers.RandomNormal(stddev=width**-0.5)
            return self.add_weight(shape=(vocabulary_size, width), initializer=initializer)

        self.table = new_table()
        self.output_table = None if tied else new_table()
        self.bias = self.add_weight(shape=(vocabulary_size,), initializer="zeros")

    @property
    def outputs(self) -> keras.Variable:
        return self.table if self.output_table is None else self.output_table

    def call(self, tokens: Tensor) -> Tensor:
        return ops.cast(ops.take(self.table, tokens, axis=0), self.compute_dtype) * self.scale

    def logits(self, hidden: Tensor) -> Tensor:
        """`[N, D]` to float32 `[N, V]`."""
        products = ops.matmul(hidden, ops.transpose(self.cast(self.outputs), [1, 0]))
        return ops.add(ops.cast(products, "float32"), self.bias)

    def logit_above_mean(self, hidden: Tensor, tokens: Tensor) -> Tensor:
        """Each token's logit less the mean logit, `[N]`. Being linear, it needs no `[N, V]`."""
        direction = ops.take(self.outputs, tokens, axis=0) - ops.mean(self.outputs, axis=0)
        offset = ops.take(self.bias, tokens, axis=0) - ops.mean(self.bias)
        return ops.sum(ops.cast(hidden, "float32") * direction, axis=1) + offset
