"""Recurrent cells. `project` is apart from `step` so that inputs are projected outside the loop."""

from typing import NamedTuple, TypeAlias

from keras import ops

from mtm_tf.layers import Tensor
from mtm_tf.layers.attention import AdditiveAttention, AttentionHistory
from mtm_tf.layers.basic import Layer, Linear
from mtm_tf.layers.recurrence import Product

# `[R, D]` tensors. The first is the cell's output.
CellState: TypeAlias = tuple[Tensor, ...]


class GRUCell(Layer):
    """The reset gate acts after the recurrent product, as in Nematus and cuDNN."""

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.project = Linear(inputs, 3 * units)
        self.recur = Linear(units, 3 * units)

    def start(self, output: Tensor) -> CellState:
        return (output,)

    def step(
        self, projected: Tensor, state: CellState, product: Product = Linear.call
    ) -> CellState:
        (previous,) = state
        x_update, x_reset, x_new = ops.split(projected, 3, axis=1)
        h_update, h_reset, h_new = ops.split(product(self.recur, previous), 3, axis=1)
        new = ops.tanh(x_new + ops.sigmoid(x_reset + h_reset) * h_new)
        return (new + ops.sigmoid(x_update + h_update) * (previous - new),)


class LSTMCell(Layer):
    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.project = Linear(inputs, 4 * units)
        self.recur = Linear(units, 4 * units)

    def start(self, output: Tensor) -> CellState:
        return output, ops.zeros_like(output)

    def step(
        self, projected: Tensor, state: CellState, product: Product = Linear.call
    ) -> CellState:
        output, memory = state
        write, forget, new, read = ops.split(projected + product(self.recur, output), 4, axis=1)
        # The forget gate starts open, so that gradients reach far back from the first update.
        memory = ops.sigmoid(forget + 1) * memory + ops.sigmoid(write) * ops.tanh(new)
        return ops.sigmoid(read) * ops.tanh(memory), memory


CELLS: dict[str, type[GRUCell | LSTMCell]] = {"gru": GRUCell, "lstm": LSTMCell}


class DecoderState(NamedTuple):
    cell: CellState
    attention: Tensor  # [R, S]: the last step's weights
    coverage: Tensor  # [R, S]: the sum of all steps' weights


class ConditionalCell(Layer):
    """Nematus's decoder cell: read the last token, attend to the source, read what was found."""

    def __init__(self, kind: str, inputs: int, units: int, attention_history: bool) -> None:
        super().__init__()
        self.before = CELLS[kind](inputs, units)
        self.attention = AdditiveAttention(2 * units, units)
        self.history = AttentionHistory(units) if attention_history else None
        self.after = CELLS[kind](2 * units, units)

    def looped(self) -> list[Linear]:
        """The layers that `step` applies by its `product`."""
        return [self.before.recur, self.attention.query, self.after.project, self.after.recur]

    def step(
        self,
        projected: Tensor,
        state: DecoderState,
        keys: Tensor,
        annotations: Tensor,
        bias: Tensor,
        product: Product = Linear.call,
    ) -> DecoderState:
        sentences, length, width = ops.shape(annotations)
        cell = self.before.step(projected, state.cell, product)
        if self.history is not None:
            pull = self.history(cell[0], state.attention, state.coverage)
            bias += ops.reshape(ops.cast(pull, "float32"), [sentences, -1, length])
        weights = self.attention(product(self.attention.query, cell[0]), keys, bias)  # [B, K, S]
        context = ops.reshape(ops.matmul(weights, annotations), [-1, width])
        cell = self.after.step(product(self.after.project, context), cell, product)
        last = ops.reshape(weights, [-1, length])
        return DecoderState(cell, last, state.coverage + last)
