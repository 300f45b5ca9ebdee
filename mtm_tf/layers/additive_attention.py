"""The recurrent model's attention."""

from typing import Any

from keras import ops

from mtm_tf.layers.basic import Linear
from mtm_tf.layers.component import Component, serializable
from mtm_tf.layers.masks import attention_weights, mask_bias, mask_of
from mtm_tf.layers.tensors import Shape, Tensor


@serializable
class AdditiveAttention(Component):
    """The attention of Bahdanau et al. (2015). It gives the weighted mean of the values.

    Example:
        states, annotations = keras.Input((5, 8)), keras.Input((7, 16))
        AdditiveAttention(units=8)(states, annotations)  # [B, 5, 16]

    Args:
        units: The width at which queries and keys are added.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.key = Linear(units, **self.sublayer("key"))
        self.query = Linear(units, **self.sublayer("query"))
        self.supports_masking = True

    def build(self, query_shape: Shape, value_shape: Shape) -> None:
        self.key.build(value_shape)
        self.query.build(query_shape)
        self.energy = self.add_matrix("energy", (self.units, 1))

    def call(self, query: Tensor, value: Tensor, value_mask: Tensor | None = None) -> Tensor:
        bias = mask_bias(mask_of(value, value_mask))[:, None, :]
        return ops.matmul(self.weigh(self.query(query), self.key(value), bias), value)

    def compute_output_shape(self, query_shape: Shape, value_shape: Shape) -> Shape:
        return *query_shape[:-1], value_shape[-1]

    def weigh(self, queries: Tensor, keys: Tensor, bias: Tensor) -> Tensor:
        """Weights `[B, K, S]` from projected queries `[R, D]` and projected keys `[B, S, D]`."""
        sentences, length, _ = ops.shape(keys)
        queries = ops.reshape(queries, [sentences, -1, 1, self.units])
        joint = ops.reshape(ops.tanh(queries + ops.expand_dims(keys, 1)), [-1, self.units])
        scores = ops.matmul(joint, self.cast(self.energy))
        return attention_weights(ops.reshape(scores, [sentences, -1, length]), bias)


@serializable
class AttentionHistory(Component):
    """A term of the attention scores that depends on where the decoder has attended.

    The decoder can move on by one, stay, or avoid what it has covered. That helps small models
    keep their place in a sentence.

    Example:
        state, last_weights, coverage = keras.Input((8,)), keras.Input((7,)), keras.Input((7,))
        AttentionHistory()(state, last_weights, coverage)  # [B, 7]

    Args:
        **kwargs: Only those that every layer takes.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.strengths = Linear(3, **self.sublayer("strengths"))

    def build(self, query_shape: Shape) -> None:
        self.strengths.build(query_shape)

    def call(self, query: Tensor, last: Tensor, coverage: Tensor) -> Tensor:
        onward, stay, avoid = ops.split(self.strengths(query), 3, axis=1)
        following = ops.pad(last, [[0, 0], [1, 0]])[:, :-1]
        # The offsets make moving on the habit from the first update.
        return (onward + 2) * following + stay * last - (avoid + 2) * coverage

    def compute_output_shape(self, query_shape: Shape, last_shape: Shape | None = None) -> Shape:
        return last_shape or (query_shape[0], None)
