"""Recurrent cells. `project` is apart from `step` so that inputs are projected outside the loop."""

from collections.abc import Sequence
from typing import Any

from keras import ops

from mtm_tf.layers.basic import Linear
from mtm_tf.layers.component import Component, serializable
from mtm_tf.layers.recurrence import Product, plain_product
from mtm_tf.layers.tensors import Shape, Tensor

# `[R, D]` tensors. The first is the cell's output.
type CellState = tuple[Tensor, ...]


class Cell(Component):
    gates: int
    states: int

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.output_size, self.state_size = units, [units] * self.states
        self.project = Linear(self.gates * units, **self.sublayer("project"))
        self.recur = Linear(self.gates * units, **self.sublayer("recur"))

    def build(self, input_shape: Shape) -> None:
        self.project.build(input_shape)
        self.recur.build((None, self.output_size))

    def call(self, inputs: Tensor, states: Sequence[Tensor]) -> tuple[Tensor, list[Tensor]]:
        """One step, as `keras.layers.RNN` asks for it."""
        state = self.step(self.project(inputs), tuple(states))
        return state[0], list(state)

    def compute_output_shape(self, input_shape: Shape) -> tuple[Shape, list[Shape]]:
        shape = input_shape[0], self.output_size
        return shape, [shape] * self.states

    def start(self, output: Tensor) -> CellState:
        """The state of a cell whose last output was `output`."""
        return output, *[ops.zeros_like(output)] * (self.states - 1)

    def step(
        self, projected: Tensor, state: CellState, product: Product = plain_product
    ) -> CellState:
        raise NotImplementedError


@serializable
class GRUCell(Cell):
    """A GRU whose reset gate acts after the recurrent product, as in Nematus and cuDNN.

    Example:
        keras.layers.RNN(GRUCell(16))(keras.Input((5, 8)))  # [B, 16]

    Args:
        units: The width of the state.
    """

    gates, states = 3, 1

    def step(
        self, projected: Tensor, state: CellState, product: Product = plain_product
    ) -> CellState:
        (previous,) = state
        x_update, x_reset, x_new = ops.split(projected, 3, axis=1)
        h_update, h_reset, h_new = ops.split(product(self.recur, previous), 3, axis=1)
        new = ops.tanh(x_new + ops.sigmoid(x_reset + h_reset) * h_new)
        return (new + ops.sigmoid(x_update + h_update) * (previous - new),)


@serializable
class LSTMCell(Cell):
    """An LSTM whose forget gate starts open, so that gradients reach far back from the start.

    Example:
        keras.layers.RNN(LSTMCell(16))(keras.Input((5, 8)))  # [B, 16]

    Args:
        units: The width of the output and of the memory.
    """

    gates, states = 4, 2

    def step(
        self, projected: Tensor, state: CellState, product: Product = plain_product
    ) -> CellState:
        output, memory = state
        write, forget, new, read = ops.split(projected + product(self.recur, output), 4, axis=1)
        memory = ops.sigmoid(forget + 1) * memory + ops.sigmoid(write) * ops.tanh(new)
        return ops.sigmoid(read) * ops.tanh(memory), memory


CELLS: dict[str, type[Cell]] = {"gru": GRUCell, "lstm": LSTMCell}
