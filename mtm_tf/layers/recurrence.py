"""A loop over time that leaves the gradients of its weights to one product after the loop.

Otherwise each step would make a gradient as large as the weights from a few rows, and add it up.
"""

from collections.abc import Callable, Sequence
from typing import Any

from keras import ops

from mtm_tf.layers.basic import Linear
from mtm_tf.layers.kernels import ON_TENSORFLOW
from mtm_tf.layers.tensors import Tensor

if ON_TENSORFLOW:
    import tensorflow as tf

# Applies a linear layer.
type Product = Callable[[Linear, Tensor], Tensor]


def plain_product(linear: Linear, operand: Tensor) -> Tensor:
    return linear(operand)


def scan(
    step: Callable[[Tensor, Any, Product], Any],
    start: Any,
    inputs: Tensor,
    linears: Sequence[Linear],
) -> Any:
    """The state after each of the time-major `inputs`, `[T, B, ...]`, stacked.

    `step` takes an input, a state, and the product by which it applies each of `linears` once.
    """
    if not ON_TENSORFLOW:
        # Other backends' gradients cannot look ahead to what the loop will give.
        return ops.scan(lambda state, x: (step(x, state, plain_product),) * 2, start, inputs)[1]

    steps, rows, _ = ops.shape(inputs)
    kernels = [linear.cast(linear.kernel) for linear in linears]

    def offsets_of(index: int) -> Tensor:
        """The bias at every step. Its gradient is that of the product's outputs."""

        @ops.custom_gradient
        def spread(kernel: Tensor, bias: Tensor) -> tuple[Tensor, Callable]:
            def gradients(upstream: Tensor) -> tuple[Tensor, Tensor]:
                x = ops.reshape(operands[index], [-1, kernel.shape[0]])
                upstream = ops.reshape(upstream, [-1, kernel.shape[1]])
                bias_gradient = ops.sum(ops.cast(upstream, "float32"), axis=0)
                return ops.matmul(ops.transpose(x, [1, 0]), upstream), bias_gradient

            return ops.tile(ops.cast(bias, kernel.dtype)[None, None], [steps, rows, 1]), gradients

        return spread(kernels[index], tf.convert_to_tensor(linears[index].bias))

    def advance(carry: tuple, sliced: tuple) -> tuple:
        (state, _), (x, offsets), seen = carry, sliced, [None] * len(linears)

        def product(linear: Linear, operand: Tensor) -> Tensor:
            index = linears.index(linear)
            seen[index] = ops.stop_gradient(operand)
            return ops.matmul(operand, frozen[index]) + offsets[index]

        # Each tensor's gradients from the next step and from the stack are then added first. In a
        # sum of three, TensorFlow's order would depend on timing, and runs would differ.
        return tf.nest.map_structure(_own_sum, step(x, state, product)), seen

    frozen = list(map(ops.stop_gradient, kernels))
    blanks = [ops.zeros((rows, kernel.shape[0]), kernel.dtype) for kernel in kernels]
    sliced = inputs, list(map(offsets_of, range(len(linears))))
    states, operands = tf.scan(advance, sliced, (start, blanks), parallel_iterations=1)
    return states


def _own_sum(tensor: Tensor) -> Tensor:
    return ops.reshape(tensor, ops.shape(tensor))
