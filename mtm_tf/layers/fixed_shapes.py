"""Padding batches to a few shapes, since XLA compiles anew for each."""

import numpy as np
from keras import ops

from mtm_tf.layers.kernels import take
from mtm_tf.layers.tensors import Tensor

# 8, 12, 16, 24, 32 and so on: padding adds a fifth on average.
_SIZES = np.outer(2 ** np.arange(2, 20), [2, 3]).ravel().astype("int32")


def rounded_up(size: Tensor) -> Tensor:
    return take(_SIZES, ops.sum(ops.cast(ops.less(_SIZES, size), "int32")))


def widened(tokens: Tensor, mask: Tensor, length: Tensor) -> tuple[Tensor, Tensor]:
    """With padding up to that length."""
    more = [[0, 0], [0, length - ops.shape(mask)[1]]]
    return ops.pad(tokens, more), ops.pad(mask, more)


def filled_rows(count: Tensor, rows: Tensor) -> Tensor:
    """The numbers of `rows` rows: the first `count`, and then the last of them again."""
    return ops.minimum(ops.arange(rows), count - 1)


def pairs_in_fixed_shape(
    source: Tensor, source_mask: Tensor, target: Tensor, target_mask: Tensor
) -> list[Tensor]:
    """Both sides get one length. The rows that are added have no target, and so no loss."""
    count, length = ops.shape(source)
    length = rounded_up(ops.maximum(length, ops.shape(target)[1]))
    rows = filled_rows(count, rounded_up(count))
    sides = *widened(source, source_mask, length), *widened(target, target_mask, length)
    *others, target_mask = (take(each, rows) for each in sides)
    return [*others, target_mask & (ops.arange(ops.shape(rows)[0]) < count)[:, None]]
