"""The recurrent model's decoder."""

from typing import Any, NamedTuple

from keras import ops

from mtm_tf.layers.additive_attention import AdditiveAttention, AttentionHistory
from mtm_tf.layers.cells import CELLS, CellState
from mtm_tf.layers.component import Component, serializable
from mtm_tf.layers.masks import mask_bias, mask_of
from mtm_tf.layers.recurrence import Product, plain_product, scan
from mtm_tf.layers.tensors import Shape, Tensor


class AttendedSource(NamedTuple):
    keys: Tensor  # [B, S, units]: projected once, outside the time loop
    annotations: Tensor  # [B, S, D]
    bias: Tensor  # [B, 1, S]


class DecoderState(NamedTuple):
    cell: CellState
    attention: Tensor  # [R, S]: the last step's weights
    coverage: Tensor  # [R, S]: the sum of all steps' weights


@serializable
class ConditionalDecoder(Component):
    """Nematus's decoder: read the last token, attend to the source, read what was found.

    Example:
        embeddings, annotations = keras.Input((5, 8)), keras.Input((7, 32))
        ConditionalDecoder(units=16)(embeddings, annotations)  # [B, 5, 16]

    Args:
        units: The width of the state.
        cell: `gru` or `lstm`.
        attention_history: Whether attention has an `AttentionHistory`.
    """

    def __init__(
        self, units: int, cell: str = "gru", attention_history: bool = True, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.before = CELLS[cell](units, **self.sublayer("before"))
        self.attention = AdditiveAttention(units, **self.sublayer("attention"))
        self.history = AttentionHistory(**self.sublayer("history")) if attention_history else None
        self.after = CELLS[cell](units, **self.sublayer("after"))
        self.supports_masking = True

    def build(self, inputs_shape: Shape, annotations_shape: Shape) -> None:
        self.before.build(inputs_shape)
        self.attention.build((None, self.units), annotations_shape)
        if self.history is not None:
            self.history.build((None, self.units))
        self.after.build(annotations_shape)

    def call(
        self, inputs: Tensor, annotations: Tensor, annotations_mask: Tensor | None = None
    ) -> Tensor:
        """The output at each position, from a state of zeros."""
        bias = mask_bias(mask_of(annotations, annotations_mask))[:, None, :]
        source = AttendedSource(self.attention.key(annotations), annotations, bias)
        zeros = ops.zeros((ops.shape(inputs)[0], self.units), self.compute_dtype)
        projected = ops.transpose(self.before.project(inputs), [1, 0, 2])
        states = self.unroll(projected, self.start(zeros, source), source)
        return ops.transpose(states.cell[0], [1, 0, 2])

    def compute_output_shape(self, inputs_shape: Shape, annotations_shape: Shape) -> Shape:
        return *inputs_shape[:-1], self.units

    def start(self, output: Tensor, source: AttendedSource) -> DecoderState:
        nowhere = ops.zeros(ops.shape(source.keys)[:2], dtype=self.compute_dtype)
        return DecoderState(self.before.start(output), nowhere, nowhere)

    def unroll(self, projected: Tensor, state: DecoderState, source: AttendedSource) -> Any:
        """The state after each of the time-major inputs, `[T, B, ...]`, stacked."""
        looped = [self.before.recur, self.attention.query, self.after.project, self.after.recur]
        return scan(
            lambda x, state, product: self.step(x, state, source, product), state, projected, looped
        )

    def step(
        self,
        projected: Tensor,
        state: DecoderState,
        source: AttendedSource,
        product: Product = plain_product,
    ) -> DecoderState:
        keys, annotations, bias = source
        sentences, length, width = ops.shape(annotations)
        cell = self.before.step(projected, state.cell, product)
        if self.history is not None:
            pull = self.history(cell[0], state.attention, state.coverage)
            bias += ops.reshape(ops.cast(pull, "float32"), [sentences, -1, length])
        queries = product(self.attention.query, cell[0])
        weights = self.attention.weigh(queries, keys, bias)  # [B, K, S]
        context = ops.reshape(ops.matmul(weights, annotations), [-1, width])
        cell = self.after.step(product(self.after.project, context), cell, product)
        last = ops.reshape(weights, [-1, length])
        return DecoderState(cell, last, state.coverage + last)
