"""Masks as terms of attention scores, which are float32 in any precision."""

from keras import ops

from mtm_tf.layers.kernels import softmax
from mtm_tf.layers.tensors import IMPOSSIBLE, Tensor


def mask_bias(allowed: Tensor) -> Tensor:
    return ops.where(allowed, 0.0, IMPOSSIBLE)


def causal_bias(length: Tensor) -> Tensor:
    """`[T, T]`: no position may look ahead."""
    positions = ops.arange(length)
    return mask_bias(positions[:, None] >= positions[None, :])


def mask_of(padded: Tensor, mask: Tensor | None = None) -> Tensor:
    """The `[B, T]` mask of `[B, T, D]`. Without one, every position is real."""
    return ops.ones(ops.shape(padded)[:2], "bool") if mask is None else ops.cast(mask, "bool")


def attention_weights(scores: Tensor, bias: Tensor | None) -> Tensor:
    exact = ops.cast(scores, "float32")
    return ops.cast(softmax(exact if bias is None else exact + bias), scores.dtype)
