"""The Transformer's attention.

Keys and values have a row for each sentence. In a search, its K hypotheses are K queries on it.
"""

from typing import Any, NamedTuple

from keras import ops

from mtm_tf.layers.basic import Linear
from mtm_tf.layers.component import Component, serializable
from mtm_tf.layers.kernels import small_matmul, write_at
from mtm_tf.layers.masks import attention_weights, causal_bias, mask_bias, mask_of
from mtm_tf.layers.packing import Packing, packing_of
from mtm_tf.layers.tensors import Shape, Tensor


class KeysValues(NamedTuple):
    keys: Tensor  # [B, H, S, D / H]
    values: Tensor


class Place(NamedTuple):
    """Where a search's step stands in its caches."""

    column: Tensor  # the first of the step's columns
    width: Tensor  # how many: one for each of a sentence's K hypotheses


@serializable
class MultiHeadAttention(Component):
    """Dot-product attention (Vaswani et al. 2017) that spends no matrix work on padding.

    Example:
        target, source = keras.Input((5, 8)), keras.Input((7, 8))
        MultiHeadAttention(heads=2)(target, source)  # [B, 5, 8]

    Args:
        heads: The number of heads.
        head_size: The width of each. By default they share the query's width.
        use_bias: Whether the linear layers have biases.
        scaled: Whether to divide the scores by the root of `head_size`. T5 does not.
    """

    def __init__(
        self,
        heads: int,
        head_size: int | None = None,
        use_bias: bool = True,
        scaled: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.heads, self.head_size, self.use_bias, self.scaled = heads, head_size, use_bias, scaled
        self.supports_masking = True

    def build(self, query_shape: Shape, value_shape: Shape) -> None:
        self.head_size = head_size = self.head_size or query_shape[-1] // self.heads
        self.inner = self.heads * head_size
        self.scale = head_size**-0.5 if self.scaled else 1.0
        self.query = Linear(self.inner, self.use_bias, **self.sublayer("query"))
        self.key = Linear(self.inner, self.use_bias, **self.sublayer("key"))
        self.value = Linear(self.inner, self.use_bias, **self.sublayer("value"))
        self.out = Linear(query_shape[-1], self.use_bias, **self.sublayer("out"))
        self.query.build(query_shape)
        self.key.build(value_shape)
        self.value.build(value_shape)
        self.out.build((None, self.inner))

    def call(
        self,
        query: Tensor,
        value: Tensor,
        value_mask: Tensor | None = None,
        use_causal_mask: bool = False,
    ) -> Tensor:
        """From `[B, T, D]` to `[B, S, D]`, whose real positions `value_mask` marks."""
        value_mask = mask_of(value, value_mask)
        queries, values = packing_of(mask_of(query)), packing_of(value_mask)
        bias = mask_bias(value_mask)[:, None, None, :]
        if use_causal_mask:
            bias += causal_bias(queries.length)
        attended = self.project(values.pack(value), values)
        return queries.unpack(self.attend(queries.pack(query), queries, attended, bias))

    def compute_output_shape(self, query_shape: Shape, value_shape: Shape) -> Shape:
        return query_shape

    def project(self, x: Tensor, packing: Packing) -> KeysValues:
        """The keys and values of packed tokens, `[N, D]`."""
        keys, values = packing.unpack(self.key(x)), packing.unpack(self.value(x))
        return KeysValues(self._split(keys), self._split(values))

    def attend(self, x: Tensor, packing: Packing, attended: KeysValues, bias: Tensor) -> Tensor:
        """Attention from packed tokens, `[N, D]`, at all positions at once."""
        queries = self._split(packing.unpack(self._queries(x)))
        weights = attention_weights(ops.einsum("bhtd,bhsd->bhts", queries, attended.keys), bias)
        mixed = packing.pack(ops.transpose(ops.matmul(weights, attended.values), [0, 2, 1, 3]))
        return self.out(ops.reshape(mixed, [-1, self.inner]))

    def extend(self, cache: KeysValues, x: Tensor, place: Place) -> KeysValues:
        """The cache with a column for each hypothesis, from `[R, D]`."""
        keys, values = (self._by_head(part(x), place) for part in (self.key, self.value))
        return KeysValues(
            write_at(cache.keys, place.column, keys), write_at(cache.values, place.column, values)
        )

    def step(
        self, x: Tensor, attended: KeysValues, bias: Tensor, place: Place
    ) -> tuple[Tensor, Tensor]:
        """Attention from one position, `[R, D]`. Also gives the weights, `[B, H, K, S]`."""
        queries = self._by_head(self._queries(x), place)
        weights = attention_weights(small_matmul(queries, attended.keys, transpose=True), bias)
        mixed = ops.transpose(small_matmul(weights, attended.values), [0, 2, 1, 3])
        return self.out(ops.reshape(mixed, [-1, self.inner])), weights

    def _by_head(self, x: Tensor, place: Place) -> Tensor:
        x = ops.reshape(x, [-1, place.width, self.heads, self.head_size])
        return ops.transpose(x, [0, 2, 1, 3])

    def _queries(self, x: Tensor) -> Tensor:
        return self.query(x) if self.scale == 1 else self.query(x) * self.scale

    def _split(self, x: Tensor) -> Tensor:
        rows, length, _ = ops.shape(x)
        x = ops.reshape(x, [rows, length, self.heads, self.head_size])
        return ops.transpose(x, [0, 2, 1, 3])
