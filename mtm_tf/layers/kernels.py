"""Operations for which TensorFlow has a faster kernel than the one that `keras.ops` picks."""

import keras
from keras import ops

from mtm_tf.layers.tensors import Tensor

ON_TENSORFLOW = keras.backend.backend() == "tensorflow"
if ON_TENSORFLOW:
    import tensorflow as tf


def shapes_are_fixed() -> bool:
    """Whether XLA will compile this code, so that no shape may depend on the data."""
    return not ON_TENSORFLOW or tf.__internal__.get_enclosing_xla_context() is not None


def take(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`. Keras adds operations for negative indices, which never occur here."""
    return tf.gather(table, rows) if ON_TENSORFLOW else ops.take(table, rows, axis=0)


def write_at(cache: Tensor, first: Tensor, new: Tensor) -> Tensor:
    """`cache`, `[B, H, S, D]`, with `new` from column `first` on. Neither way copies it."""
    start = ops.stack([0, 0, first, 0])
    if shapes_are_fixed():
        return ops.slice_update(cache, start, new)
    return tf.raw_ops.TensorStridedSliceUpdate(
        input=cache, begin=start, end=start + tf.shape(new), strides=[1] * 4, value=new
    )


def small_matmul(left: Tensor, right: Tensor, transpose: bool = False) -> Tensor:
    """`[B, H, K, D] @ [B, H, D, S]` for a small K.

    Row by row is six times as fast in Eigen, and oneDNN would compile a kernel for each new shape.
    """
    if shapes_are_fixed():
        return ops.matmul(left, ops.swapaxes(right, -1, -2) if transpose else right)
    rows, shared = tf.expand_dims(left, 3), tf.expand_dims(right, 2)
    return tf.squeeze(
        tf.raw_ops.BatchMatMulV3(x=rows, y=shared, Tout=left.dtype, adj_y=transpose), 3
    )


def softmax(scores: Tensor) -> Tensor:
    """By way of the logarithm, which oneDNN does not take over."""
    return ops.exp(ops.log_softmax(scores))
