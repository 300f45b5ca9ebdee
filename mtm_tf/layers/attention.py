"""Dot-product attention for the Transformer, and additive attention for the recurrent model.

Memory has one row per sentence. In a search, a sentence's K hypotheses are K queries on that row.
"""

from typing import NamedTuple

from keras import ops

from mtm_tf.layers import IMPOSSIBLE, Tensor
from mtm_tf.layers.basic import Layer, Linear
from mtm_tf.layers.kernels import softmax, vector_matmul
from mtm_tf.layers.packing import Packing


class KeysValues(NamedTuple):
    keys: Tensor  # [B, H, S, D / H]
    values: Tensor


def mask_bias(allowed: Tensor) -> Tensor:
    """A boolean mask as a float32 term of the attention scores."""
    return ops.where(allowed, 0.0, IMPOSSIBLE)


def _normalise(scores: Tensor, bias: Tensor | None) -> Tensor:
    exact = ops.cast(scores, "float32")
    return ops.cast(softmax(exact if bias is None else exact + bias), scores.dtype)


class MultiHeadAttention(Layer):
    def __init__(self, width: int, heads: int, head_size: int, biases: bool, scaled: bool) -> None:
        super().__init__()
        self.heads, self.head_size, self.inner = heads, head_size, heads * head_size
        self.scale = head_size**-0.5 if scaled else 1.0
        self.query = Linear(width, self.inner, biases)
        self.key = Linear(width, self.inner, biases)
        self.value = Linear(width, self.inner, biases)
        self.out = Linear(self.inner, width, biases)

    def project(self, x: Tensor, packing: Packing) -> KeysValues:
        """The keys and values of packed tokens, `[N, D]`."""
        keys, values = packing.unpack(self.key(x)), packing.unpack(self.value(x))
        return KeysValues(self._split(keys), self._split(values))

    def attend(self, x: Tensor, packing: Packing, memory: KeysValues, bias: Tensor) -> Tensor:
        """Attention from packed tokens, `[N, D]`, at all positions at once."""
        queries = self._split(packing.unpack(self._queries(x)))
        weights = _normalise(ops.einsum("bhtd,bhsd->bhts", queries, memory.keys), bias)
        mixed = packing.pack(ops.transpose(ops.matmul(weights, memory.values), [0, 2, 1, 3]))
        return self.out(ops.reshape(mixed, [-1, self.inner]))

    def extend(self, cache: KeysValues, x: Tensor) -> KeysValues:
        """The cache with one more position, from `[R, D]`."""
        shape = [-1, self.heads, 1, self.head_size]
        return KeysValues(
            ops.concatenate([cache.keys, ops.reshape(self.key(x), shape)], axis=2),
            ops.concatenate([cache.values, ops.reshape(self.value(x), shape)], axis=2),
        )

    def step(self, x: Tensor, memory: KeysValues, bias: Tensor | None) -> tuple[Tensor, Tensor]:
        """Attention from one position, `[R, D]`. Also gives the heads' mean weights, `[R, S]`."""
        rows, _, length, _ = ops.shape(memory.keys)
        queries = ops.reshape(self._queries(x), [rows, -1, self.heads, 1, self.head_size])
        keys, values = (ops.expand_dims(each, 1) for each in memory)
        weights = _normalise(vector_matmul(queries, keys, transpose=True), bias)  # [B, K, H, 1, S]
        mixed = ops.reshape(vector_matmul(weights, values), [-1, self.inner])
        return self.out(mixed), ops.reshape(ops.mean(weights, axis=2), [-1, length])

    def _queries(self, x: Tensor) -> Tensor:
        return self.query(x) if self.scale == 1 else self.query(x) * self.scale

    def _split(self, x: Tensor) -> Tensor:
        rows, length, _ = ops.shape(x)
        x = ops.reshape(x, [rows, length, self.heads, self.head_size])
        return ops.transpose(x, [0, 2, 1, 3])


class AdditiveAttention(Layer):
    """Bahdanau et al. (2015). Keys are projected once, outside the time loop."""

    def __init__(self, memory_width: int, units: int) -> None:
        super().__init__()
        self.units = units
        self.key = Linear(memory_width, units)
        self.query = Linear(units, units)
        self.energy = self.add_weight(shape=(units, 1), initializer="glorot_uniform")

    def call(self, queries: Tensor, keys: Tensor, bias: Tensor) -> Tensor:
        """Weights `[B, K, S]` from projected queries `[R, D]` and keys `[B, S, D]`."""
        sentences, length, _ = ops.shape(keys)
        queries = ops.reshape(queries, [sentences, -1, 1, self.units])
        joint = ops.reshape(ops.tanh(queries + ops.expand_dims(keys, 1)), [-1, self.units])
        scores = ops.matmul(joint, self.cast(self.energy))
        return _normalise(ops.reshape(scores, [sentences, -1, length]), bias)


class AttentionHistory(Layer):
    """Lets the decoder steer attention by where it has been: on by one, to the same place again,
    or away from what it has covered. It helps small models keep their place in a sentence."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.strengths = Linear(units, 3)

    def call(self, query: Tensor, last: Tensor, coverage: Tensor) -> Tensor:
        """A term of the attention scores, `[R, S]`, from `[R, D]` and earlier weights."""
        onward, stay, avoid = ops.split(self.strengths(query), 3, axis=1)
        following = ops.pad(last, [[0, 0], [1, 0]])[:, :-1]
        # The offsets make moving on the habit from the first update.
        return (onward + 2) * following + stay * last - (avoid + 2) * coverage
