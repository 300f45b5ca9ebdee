"""Moving between padded batches and their real tokens, so that padding costs no matrix work."""

from keras import ops

from mtm_tf.layers.kernels import shapes_are_fixed, take
from mtm_tf.layers.tensors import Tensor


def packing_of(mask: Tensor) -> "Packing":
    """For a `[B, T]` mask with padding on the right."""
    return _Unpacked(mask) if shapes_are_fixed() else Packing(mask, *ops.nonzero(mask))


class Packing:
    """The places of the real tokens in a batch: their `rows` and `positions`, `[N]` each."""

    def __init__(self, mask: Tensor, rows: Tensor, positions: Tensor) -> None:
        self.sentences, self.length = ops.shape(mask)
        self.lengths = ops.sum(ops.cast(mask, "int32"), axis=1)  # [B]
        self.rows, self.positions = rows, positions
        self._by_sentence = rows * self.length + positions
        self._by_time = positions * self.sentences + rows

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


class _Unpacked(Packing):
    """Padding stays among the tokens, since XLA cannot have their number depend on the mask."""

    def __init__(self, mask: Tensor) -> None:
        sentences, length = ops.shape(mask)
        places = ops.arange(sentences * length)
        super().__init__(mask, places // length, places % length)
        self._mask = mask

    def pack(self, padded: Tensor) -> Tensor:
        return ops.reshape(padded, [-1, *ops.shape(padded)[2:]])

    def unpack(self, packed: Tensor) -> Tensor:
        features = packed.shape[1:]
        padded = ops.reshape(packed, [self.sentences, self.length, *features])
        mask = ops.reshape(self._mask, [self.sentences, self.length, *[1] * len(features)])
        return ops.where(mask, padded, ops.zeros_like(padded))

    def pack_by_time(self, padded: Tensor) -> Tensor:
        return self.pack(ops.swapaxes(padded, 0, 1))

    def unpack_by_time(self, packed: Tensor) -> Tensor:
        return ops.swapaxes(self.unpack(packed), 0, 1)

    def reverse(self, packed: Tensor) -> Tensor:
        mirrored = (take(self.lengths, self.rows) - 1 - self.positions) % self.length
        return take(packed, self.rows * self.length + mirrored)


def _gather(padded: Tensor, places: Tensor) -> Tensor:
    return take(ops.reshape(padded, [-1, *ops.shape(padded)[2:]]), places)


def _scatter(packed: Tensor, places: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    features = packed.shape[1:]
    flat = ops.scatter(places[:, None], packed, (rows * columns, *features))
    return ops.reshape(flat, [rows, columns, *features])
