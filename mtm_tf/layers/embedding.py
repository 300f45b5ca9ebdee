"""Token and position embeddings."""

import keras
import numpy as np
from keras import ops

from mtm_tf.layers import Tensor
from mtm_tf.layers.basic import Layer


class SharedEmbedding(Layer):
    """One table for the source, the target and the output layer."""

    def __init__(self, vocabulary_size: int, width: int) -> None:
        super().__init__()
        self.scale = width**0.5
        self.table = self.add_weight(
            shape=(vocabulary_size, width),
            initializer=keras.initializers.RandomNormal(stddev=1 / self.scale),
        )
        self.bias = self.add_weight(shape=(vocabulary_size,), initializer="zeros")

    def call(self, tokens: Tensor) -> Tensor:
        return ops.cast(ops.take(self.table, tokens, axis=0), self.compute_dtype) * self.scale

    def logits(self, hidden: Tensor) -> Tensor:
        """`[N, D]` to float32 `[N, V]`."""
        products = ops.matmul(hidden, ops.transpose(self.cast(self.table), [1, 0]))
        return ops.add(ops.cast(products, "float32"), self.bias)

    def logit_above_mean(self, hidden: Tensor, tokens: Tensor) -> Tensor:
        """Each token's logit less the mean logit, `[N]`. Being linear, it needs no `[N, V]`."""
        direction = ops.take(self.table, tokens, axis=0) - ops.mean(self.table, axis=0)
        offset = ops.take(self.bias, tokens, axis=0) - ops.mean(self.bias)
        return ops.sum(ops.cast(hidden, "float32") * direction, axis=1) + offset


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """Fixed position embeddings, `[N]` to `[N, width]`: all sines, then all cosines."""
    frequencies = (10_000 ** -(np.arange(0, width, 2) / width)).astype("float32")
    angles = ops.cast(positions, "float32")[:, None] * frequencies
    return ops.concatenate([ops.sin(angles), ops.cos(angles)], axis=-1)
