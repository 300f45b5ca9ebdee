"""Operations for which TensorFlow has a faster kernel than the one that `keras.ops` picks."""

import keras
from keras import ops

from mtm_tf.layers.tensors import Tensor

ON_TENSORFLOW = keras.backend.backend() == "tensorflow"
if ON_TENSORFLOW:
    import tensorflow as tf


def take(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`. Keras adds operations for negative indices, which never occur here."""
    return tf.gather(table, rows) if ON_TENSORFLOW else ops.take(table, rows, axis=0)


def vector_matmul(vectors: Tensor, matrices: Tensor, transpose: bool = False) -> Tensor:
    """`[..., 1, M]` by `[..., M, N]`. oneDNN would compile a kernel for each new shape."""
    if ON_TENSORFLOW:
        return tf.raw_ops.BatchMatMulV3(x=vectors, y=matrices, Tout=vectors.dtype, adj_y=transpose)
    return ops.matmul(vectors, ops.swapaxes(matrices, -1, -2) if transpose else matrices)


def softmax(scores: Tensor) -> Tensor:
    """By way of the logarithm, which oneDNN does not take over."""
    return ops.exp(ops.log_softmax(scores))
