"""Token embeddings, and the output layer that shares them."""

import keras
from keras import ops

from mtm_tf.layers import Tensor
from mtm_tf.layers.basic import Layer
from mtm_tf.layers.kernels import take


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
        return ops.cast(take(self.table, tokens), self.compute_dtype) * self.scale

    def output_kernel(self) -> Tensor:
        """`[D, V]`. A search makes it once, since it costs more than a product of few rows."""
        return ops.transpose(self.cast(self.outputs), [1, 0])

    def logits(self, hidden: Tensor, kernel: Tensor | None = None) -> Tensor:
        """`[N, D]` to float32 `[N, V]`."""
        products = ops.matmul(hidden, self.output_kernel() if kernel is None else kernel)
        return ops.cast(ops.add(products, self.cast(self.bias)), "float32")

    def logit_above_mean(self, hidden: Tensor, tokens: Tensor) -> Tensor:
        """Each token's logit less the mean logit, `[N]`. Being linear, it needs no `[N, V]`."""
        direction = take(self.outputs, tokens) - ops.mean(self.outputs, axis=0)
        offset = take(self.bias, tokens) - ops.mean(self.bias)
        return ops.sum(ops.cast(hidden, "float32") * direction, axis=1) + offset
