"""Layers that know their sizes from the start, so a model has its weights before its first call."""

from functools import partial

import keras
from keras import ops

from mtm_tf.layers import Tensor

_ACTIVATIONS = {
    "relu": ops.relu,
    "swish": ops.silu,
    "gelu": partial(ops.gelu, approximate=False),
    "gelu_tanh": partial(ops.gelu, approximate=True),
}


class Layer(keras.layers.Layer):
    def __init__(self) -> None:
        super().__init__(autocast=False)
        self.built = True

    def __call__(self, *inputs: Tensor, **named: Tensor) -> Tensor:
        # Keras's own call looks after building, masks and casting, which only slows tracing here.
        return self.call(*inputs, **named)

    def cast(self, weight: keras.Variable) -> Tensor:
        """A float32 weight in the precision of the computation."""
        return ops.cast(ops.convert_to_tensor(weight), self.compute_dtype)


class Linear(Layer):
    def __init__(self, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__()
        self.kernel = self.add_weight(shape=(inputs, outputs), initializer="glorot_uniform")
        self.bias = self.add_weight(shape=(outputs,), initializer="zeros") if bias else None

    def call(self, x: Tensor) -> Tensor:
        x = ops.matmul(x, self.cast(self.kernel))
        return x if self.bias is None else ops.add(x, self.cast(self.bias))


class LayerNorm(Layer):
    """With `rms`, as in T5, it only rescales: no mean is taken away and no bias added."""

    def __init__(self, width: int, epsilon: float, rms: bool) -> None:
        super().__init__()
        self.epsilon, self.rms = epsilon, rms
        self.scale = self.add_weight(shape=(width,), initializer="ones", autocast=False)
        if not rms:
            self.bias = self.add_weight(shape=(width,), initializer="zeros", autocast=False)

    def call(self, x: Tensor) -> Tensor:
        x = ops.cast(x, "float32")
        if not self.rms:
            x -= ops.mean(x, axis=-1, keepdims=True)
        x = (
            x
            * ops.rsqrt(ops.mean(ops.square(x), axis=-1, keepdims=True) + self.epsilon)
            * self.scale
        )
        return ops.cast(x if self.rms else ops.add(x, self.bias), self.compute_dtype)


class FeedForward(Layer):
    def __init__(self, width: int, hidden: int, activation: str, gated: bool, biases: bool) -> None:
        super().__init__()
        self.activation = _ACTIVATIONS[activation]
        self.expand = Linear(width, hidden, biases)
        self.gate = Linear(width, hidden, biases) if gated else None
        self.contract = Linear(hidden, width, biases)

    def call(self, x: Tensor) -> Tensor:
        hidden = self.activation(self.expand(x))
        return self.contract(hidden if self.gate is None else hidden * self.gate(x))
