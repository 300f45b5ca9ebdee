"""The Transformer's encoder and decoder layers."""

from typing import Any

from mtm_tf.layers.attention import KeysValues, MultiHeadAttention, Place
from mtm_tf.layers.basic import FeedForward, LayerNorm
from mtm_tf.layers.component import Component, serializable
from mtm_tf.layers.masks import causal_bias, mask_bias, mask_of
from mtm_tf.layers.noise import NO_DROPOUT, Dropout, dropout_seeds
from mtm_tf.layers.packing import Packing, packing_of
from mtm_tf.layers.tensors import Shape, Tensor


class _Residual(LayerNorm):
    """A residual connection, normalised before its branch or after the sum."""

    def __init__(self, norm_first: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.norm_first = norm_first

    def branch(self, x: Tensor) -> Tensor:
        return self(x) if self.norm_first else x

    def join(self, x: Tensor, update: Tensor) -> Tensor:
        return x + update if self.norm_first else self(x + update)


class _Block(Component):
    """Self-attention and feed-forward: an encoder layer, and two thirds of a decoder layer."""

    def __init__(
        self,
        heads: int,
        hidden: int,
        *,
        dropout: float = 0.0,
        norm_first: bool = True,
        head_size: int | None = None,
        scaled: bool = True,
        activation: str = "relu",
        gated: bool = False,
        use_bias: bool = True,
        epsilon: float = 1e-5,
        rms: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.dropout_rate = dropout
        self.seed_generator = dropout_seeds(dropout, self.seed_for("dropout"))
        self.supports_masking = True
        self._attention_sizes = heads, head_size, use_bias, scaled
        self._norm_options = norm_first, epsilon, rms
        self.attention = self._new_attention("attention")
        self.attention_norm = self._new_residual("attention_norm")
        self.feed_forward = FeedForward(
            hidden, activation, gated, use_bias, **self.sublayer("feed_forward")
        )
        self.feed_forward_norm = self._new_residual("feed_forward_norm")

    def attend_to_self(self, x: Tensor, packing: Packing, bias: Tensor, dropout: Dropout) -> Tensor:
        h = self.attention_norm.branch(x)
        h = self.attention.attend(h, packing, self.attention.project(h, packing), bias)
        return self.attention_norm.join(x, dropout(h))

    def transform(self, x: Tensor, dropout: Dropout = NO_DROPOUT) -> Tensor:
        h = self.feed_forward(self.feed_forward_norm.branch(x))
        return self.feed_forward_norm.join(x, dropout(h))

    def _build_shared_parts(self, shape: Shape) -> None:
        self.attention.build(shape, shape)
        for layer in self.attention_norm, self.feed_forward, self.feed_forward_norm:
            layer.build(shape)

    def _new_attention(self, name: str) -> MultiHeadAttention:
        return MultiHeadAttention(*self._attention_sizes, **self.sublayer(name))

    def _new_residual(self, name: str) -> _Residual:
        norm_first, epsilon, rms = self._norm_options
        return _Residual(norm_first, epsilon=epsilon, rms=rms, **self.sublayer(name))


@serializable
class EncoderBlock(_Block):
    """A Transformer encoder layer. Its output is zero where the mask marks padding.

    Example:
        EncoderBlock(heads=2, hidden=16, dropout=0.1)(keras.Input((7, 8)))

    Args:
        heads, head_size, scaled: As in `MultiHeadAttention`.
        hidden, activation, gated: As in `FeedForward`.
        epsilon, rms: As in `LayerNorm`.
        use_bias: Whether the linear layers have biases.
        dropout: The rate on each sublayer's output, in training.
        norm_first: Whether to normalise before each sublayer, and not after it.
    """

    def build(self, inputs_shape: Shape) -> None:
        self._build_shared_parts(inputs_shape)

    def compute_output_shape(self, inputs_shape: Shape) -> Shape:
        return inputs_shape

    def call(self, inputs: Tensor, mask: Tensor | None = None, training: bool = False) -> Tensor:
        mask = mask_of(inputs, mask)
        packing, bias = packing_of(mask), mask_bias(mask)[:, None, None, :]
        dropout = Dropout.drawn(self.dropout_rate, self.seed_generator, training)
        return packing.unpack(self.encode(packing.pack(inputs), packing, bias, dropout))

    def encode(self, x: Tensor, packing: Packing, bias: Tensor, dropout: Dropout) -> Tensor:
        """On packed tokens, `[N, D]`."""
        return self.transform(self.attend_to_self(x, packing, bias, dropout), dropout)


@serializable
class DecoderBlock(_Block):
    """A Transformer decoder layer: causal self-attention, attention to the source, feed-forward.

    Example:
        target, source = keras.Input((5, 8)), keras.Input((7, 8))
        DecoderBlock(heads=2, hidden=16)(target, source)  # [B, 5, 8]

    Args:
        heads, hidden, **kwargs: As in `EncoderBlock`.
    """

    def __init__(self, heads: int, hidden: int, **kwargs: Any) -> None:
        super().__init__(heads, hidden, **kwargs)
        self.cross_attention = self._new_attention("cross_attention")
        self.cross_attention_norm = self._new_residual("cross_attention_norm")

    def build(self, inputs_shape: Shape, source_shape: Shape) -> None:
        self._build_shared_parts(inputs_shape)
        self.cross_attention.build(inputs_shape, source_shape)
        self.cross_attention_norm.build(inputs_shape)

    def compute_output_shape(self, inputs_shape: Shape, source_shape: Shape) -> Shape:
        return inputs_shape

    def call(
        self,
        inputs: Tensor,
        source: Tensor,
        source_mask: Tensor | None = None,
        training: bool = False,
    ) -> Tensor:
        source_mask = mask_of(source, source_mask)
        packing, source_packing = packing_of(mask_of(inputs)), packing_of(source_mask)
        outputs = self.decode(
            packing.pack(inputs),
            packing,
            causal_bias(packing.length),
            self.cross_attention.project(source_packing.pack(source), source_packing),
            mask_bias(source_mask)[:, None, None, :],
            Dropout.drawn(self.dropout_rate, self.seed_generator, training),
        )
        return packing.unpack(outputs)

    def decode(
        self,
        x: Tensor,
        packing: Packing,
        own_bias: Tensor,
        source: KeysValues,
        source_bias: Tensor,
        dropout: Dropout,
    ) -> Tensor:
        """On packed tokens, `[N, D]`, at all positions at once."""
        x = self.attend_to_self(x, packing, own_bias, dropout)
        h = self.cross_attention_norm.branch(x)
        h = self.cross_attention.attend(h, packing, source, source_bias)
        return self.transform(self.cross_attention_norm.join(x, dropout(h)), dropout)

    def step(
        self,
        x: Tensor,
        cache: KeysValues,
        own_bias: Tensor,
        source: KeysValues,
        source_bias: Tensor,
        place: Place,
    ) -> tuple[Tensor, KeysValues, Tensor]:
        """One position, `[R, D]`. Also gives the fuller cache and the attention on the source."""
        h = self.attention_norm.branch(x)
        cache = self.attention.extend(cache, h, place)
        h, _ = self.attention.step(h, cache, own_bias, place)
        x = self.attention_norm.join(x, h)
        h = self.cross_attention_norm.branch(x)
        h, weights = self.cross_attention.step(h, source, source_bias, place)
        return self.transform(self.cross_attention_norm.join(x, h)), cache, weights
