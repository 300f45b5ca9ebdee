"""Layers that know their sizes from the start, so a model has its weights before its first call."""

import keras
from keras import ops

from mtm_tf.layers import Tensor


class Layer(keras.layers.Layer):
    def __init__(self) -> None:
        super().__init__(autocast=False)
        self.built = True

    def cast(self, weight: keras.Variable) -> Tensor:
        """A float32 weight in the precision of the computation."""
        return ops.cast(ops.convert_to_tensor(weight), self.compute_dtype)


class Linear(Layer):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.kernel = self.add_weight(shape=(inputs, outputs), initializer="glorot_uniform")
        self.bias = self.add_weight(shape=(outputs,), initializer="zeros")

    def call(self, x: Tensor) -> Tensor:
        return ops.add(ops.matmul(x, self.cast(self.kernel)), self.cast(self.bias))


class LayerNorm(Layer):
    def __init__(self, width: int, epsilon: float = 1e-5) -> None:
        super().__init__()
        self.epsilon = epsilon
        self.scale = self.add_weight(shape=(width,), initializer="ones", autocast=False)
        self.bias = self.add_weight(shape=(width,), initializer="zeros", autocast=False)

    def call(self, x: Tensor) -> Tensor:
        x = ops.cast(x, "float32")
        x = x - ops.mean(x, axis=-1, keepdims=True)
        x = x * ops.rsqrt(ops.mean(ops.square(x), axis=-1, keepdims=True) + self.epsilon)
        return ops.cast(ops.add(x * self.scale, self.bias), self.compute_dtype)


class FeedForward(Layer):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.expand = Linear(width, hidden)
        self.contract = Linear(hidden, width)

    def call(self, x: Tensor) -> Tensor:
        return self.contract(ops.relu(self.expand(x)))
