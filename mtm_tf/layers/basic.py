"""Layers that treat each position alone."""

from functools import partial
from typing import Any

import keras
from keras import ops

from mtm_tf.keras_internals import accepting_weights
from mtm_tf.layers.component import Component, serializable
from mtm_tf.layers.tensors import Shape, Tensor
from mtm_tf.lora import FACTOR_A, FACTOR_B

_ACTIVATIONS = {
    "relu": ops.relu,
    "swish": ops.silu,
    "gelu": partial(ops.gelu, approximate=False),
    "gelu_tanh": partial(ops.gelu, approximate=True),
}


@serializable
class Linear(Component):
    """A product with a matrix, plus a bias.

    Example:
        Linear(16)(keras.Input((5, 8)))  # [B, 5, 16]

    Args:
        units: The width of the output.
        use_bias: Whether to add a bias.
        lora_rank: If given, it is built with an adapter. See `enable_lora`.
    """

    def __init__(
        self, units: int, use_bias: bool = True, lora_rank: int | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.units, self.use_bias, self.lora_rank = units, use_bias, lora_rank
        self.lora_enabled = False
        self.supports_masking = True

    def build(self, input_shape: Shape) -> None:
        self.kernel = self.add_matrix("kernel", (input_shape[-1], self.units))
        self.bias = self.add_weight((self.units,), "zeros", name="bias") if self.use_bias else None
        if self.lora_rank:
            self.enable_lora(self.lora_rank)

    def enable_lora(self, rank: int) -> None:
        """Freezes the layer's weights, and trains a change of that rank to its kernel instead."""
        if self.lora_enabled:
            raise ValueError("lora is already enabled. This can only be done once per layer.")
        self.trainable = True
        for weight in self.weights:
            weight.trainable = False
        inputs = self.kernel.shape[0]
        first = keras.initializers.HeUniform(self.seed_for(FACTOR_A))
        with accepting_weights(self):
            self.lora_kernel_a = self.add_weight((inputs, rank), first, name=FACTOR_A)
            self.lora_kernel_b = self.add_weight((rank, self.units), "zeros", name=FACTOR_B)
        self.lora_enabled, self.lora_rank = True, rank

    def get_config(self) -> dict[str, Any]:
        own = {"units": self.units, "use_bias": self.use_bias, "lora_rank": self.lora_rank}
        return {**super().get_config(), **own, "seed": self.seed}

    def call(self, inputs: Tensor) -> Tensor:
        outputs = ops.matmul(inputs, self.cast(self.kernel))
        if self.lora_enabled:
            # In this order, no gradient as large as the kernel is ever computed.
            narrow = ops.matmul(inputs, self.cast(self.lora_kernel_a))
            outputs += ops.matmul(narrow, self.cast(self.lora_kernel_b))
        return ops.add(outputs, self.cast(self.bias)) if self.use_bias else outputs

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return *input_shape[:-1], self.units


@serializable
class LayerNorm(Component):
    """Layer normalisation over the last axis, always computed in float32.

    Example:
        LayerNorm(rms=True)(keras.Input((5, 8)))

    Args:
        epsilon: Added to the variance.
        rms: Whether only to rescale, as T5 does: no mean is taken away and no bias added.
    """

    def __init__(self, epsilon: float = 1e-5, rms: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.epsilon, self.rms = epsilon, rms
        self.supports_masking = True

    def build(self, input_shape: Shape) -> None:
        self.scale = self.add_weight(input_shape[-1:], "ones", autocast=False, name="scale")
        if not self.rms:
            self.bias = self.add_weight(input_shape[-1:], "zeros", autocast=False, name="bias")

    def call(self, inputs: Tensor) -> Tensor:
        x = ops.cast(inputs, self.variable_dtype)
        if not self.rms:
            x -= ops.mean(x, axis=-1, keepdims=True)
        variance = ops.mean(ops.square(x), axis=-1, keepdims=True)
        x = x * ops.rsqrt(variance + self.epsilon) * self.scale
        return ops.cast(x if self.rms else ops.add(x, self.bias), self.compute_dtype)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape


@serializable
class FeedForward(Component):
    """The Transformer's feed-forward network. Its output is as wide as its input.

    Example:
        FeedForward(hidden=16, name="mine")(keras.Input((5, 8)))  # [B, 5, 8]

    Args:
        hidden: The width in the middle.
        activation: `relu`, `swish`, `gelu` or `gelu_tanh`.
        gated: Whether a second linear layer multiplies the activation, as in Flan-T5.
        use_bias: Whether the linear layers have biases.
    """

    def __init__(
        self,
        hidden: int,
        activation: str = "relu",
        gated: bool = False,
        use_bias: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if activation not in _ACTIVATIONS:
            raise ValueError(f"activation must be one of {', '.join(_ACTIVATIONS)}.")
        self.hidden, self.gated, self.use_bias = hidden, gated, use_bias
        self.activation = _ACTIVATIONS[activation]
        self.supports_masking = True

    def build(self, input_shape: Shape) -> None:
        self.expand = Linear(self.hidden, self.use_bias, **self.sublayer("expand"))
        self.expand.build(input_shape)
        if self.gated:
            self.gate = Linear(self.hidden, self.use_bias, **self.sublayer("gate"))
            self.gate.build(input_shape)
        self.contract = Linear(input_shape[-1], self.use_bias, **self.sublayer("contract"))
        self.contract.build((None, self.hidden))

    def call(self, inputs: Tensor) -> Tensor:
        hidden = self.activation(self.expand(inputs))
        return self.contract(hidden * self.gate(inputs) if self.gated else hidden)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape
