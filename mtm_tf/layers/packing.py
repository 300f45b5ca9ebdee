"""Moving between padded batches and their real tokens, so that padding costs no matrix work."""

import numpy as np
from keras import ops

from mtm_tf.layers.kernels import take
from mtm_tf.layers.tensors import Tensor


class Packing:
    """The places of the real tokens in a batch, from a `[B, T]` mask with padding on the right."""

    def __init__(self, mask: Tensor) -> None:
        self.sentences, self.length = ops.shape(mask)
        self.lengths = ops.sum(ops.cast(mask, "int32"), axis=1)  # [B]
        # A mask that is known beforehand gives fixed shapes, which XLA needs.
        known = isinstance(mask, np.ndarray)
        places = np.array(np.nonzero(mask), "int32") if known else ops.nonzero(mask)
        self.rows, self.positions = places  # [N] each
        self._by_sentence = self.rows * self.length + self.positions
        self._by_time = self.positions * self.sentences + self.rows

    def pack(self, padded: Tensor) -> Tensor:
        """`[B, T, ...]` to `[N, ...]`."""
        return _gather(padded, self._by_sentence)

    def unpack(self, packed: Tensor) -> Tensor:
        """`[N, ...]` to `[B, T, ...]`, with zeros for padding."""
        return _scatter(packed, self._by_sentence, self.sentences, self.length)

    def pack_by_time(self, padded: Tensor) -> Tensor:
        """`[T, B, ...]` to `[N, ...]`."""
        return _gather(padded, self._by_time)

    def unpack_by_time(self, packed: Tensor) -> Tensor:
        """`[N, ...]` to `[T, B, ...]`."""
        return _scatter(packed, self._by_time, self.length, self.sentences)

    def reverse(self, packed: Tensor) -> Tensor:
        """Each sentence's tokens, last to first."""
        ends = take(ops.cumsum(self.lengths), self.rows)
        return take(packed, ends - 1 - self.positions)


def _gather(padded: Tensor, places: Tensor) -> Tensor:
    return take(ops.reshape(padded, [-1, *ops.shape(padded)[2:]]), places)


def _scatter(packed: Tensor, places: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    features = packed.shape[1:]
    flat = ops.scatter(places[:, None], packed, (rows * columns, *features))
    return ops.reshape(flat, [rows, columns, *features])
