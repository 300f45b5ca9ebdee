"""The Transformer's encoder and decoder layers."""

from mtm_tf.config.schema import TransformerConfig
from mtm_tf.layers import Tensor
from mtm_tf.layers.attention import KeysValues, MultiHeadAttention
from mtm_tf.layers.basic import FeedForward, Layer, LayerNorm
from mtm_tf.layers.noise import NO_DROPOUT, Dropout
from mtm_tf.layers.packing import Packing


def _attention(config: TransformerConfig) -> MultiHeadAttention:
    head_size = config.head_size or config.width // config.heads
    return MultiHeadAttention(
        config.width, config.heads, head_size, config.biases, config.scale_attention
    )


class Residual(LayerNorm):
    """A residual connection, normalised before its branch or after the sum."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__(config.width, config.norm_epsilon, config.rms_norm)
        self.norm_first = config.norm_first

    def branch(self, x: Tensor) -> Tensor:
        return self(x) if self.norm_first else x

    def join(self, x: Tensor, update: Tensor) -> Tensor:
        return x + update if self.norm_first else self(x + update)


class Block(Layer):
    """Self-attention and feed-forward: an encoder layer, and two thirds of a decoder layer."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.attention = _attention(config)
        self.attention_norm = Residual(config)
        self.feed_forward = FeedForward(
            config.width, config.feed_forward, config.activation, config.gated, config.biases
        )
        self.feed_forward_norm = Residual(config)

    def attend_to_self(self, x: Tensor, packing: Packing, bias: Tensor, dropout: Dropout) -> Tensor:
        h = self.attention_norm.branch(x)
        h = self.attention.attend(h, packing, self.attention.project(h, packing), bias)
        return self.attention_norm.join(x, dropout(h))

    def transform(self, x: Tensor, dropout: Dropout = NO_DROPOUT) -> Tensor:
        h = self.feed_forward(self.feed_forward_norm.branch(x))
        return self.feed_forward_norm.join(x, dropout(h))


class DecoderBlock(Block):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__(config)
        self.cross_attention = _attention(config)
        self.cross_attention_norm = Residual(config)

    def attend_to_source(
        self, x: Tensor, packing: Packing, source: KeysValues, bias: Tensor, dropout: Dropout
    ) -> Tensor:
        h = self.cross_attention.attend(self.cross_attention_norm.branch(x), packing, source, bias)
        return self.cross_attention_norm.join(x, dropout(h))

    def step(
        self,
        x: Tensor,
        cache: KeysValues,
        own_bias: Tensor | None,
        source: KeysValues,
        bias: Tensor,
    ) -> tuple[Tensor, KeysValues, Tensor]:
        h = self.attention_norm.branch(x)
        cache = self.attention.extend(cache, h)
        h, _ = self.attention.step(h, cache, own_bias)
        x = self.attention_norm.join(x, h)
        h, weights = self.cross_attention.step(self.cross_attention_norm.branch(x), source, bias)
        return self.transform(self.cross_attention_norm.join(x, h)), cache, weights
