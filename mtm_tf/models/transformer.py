"""The Transformer (Vaswani et al. 2017), computed on real tokens only."""

from typing import NamedTuple

from keras import ops

from mtm_tf.config.schema import TransformerConfig
from mtm_tf.layers import Tensor
from mtm_tf.layers.attention import KeysValues, MultiHeadAttention, mask_bias
from mtm_tf.layers.basic import FeedForward, Layer, LayerNorm
from mtm_tf.layers.embedding import SharedEmbedding, sinusoids
from mtm_tf.layers.noise import NO_DROPOUT, Dropout
from mtm_tf.layers.packing import Packing
from mtm_tf.layers.readout import Readout
from mtm_tf.models.seq2seq import Seq2Seq, Step


class Memory(NamedTuple):
    layers: tuple[KeysValues, ...]  # the source, as each decoder layer attends to it
    bias: Tensor  # [B, 1, 1, S]


class Residual(LayerNorm):
    """A residual connection, normalised before its branch or after the sum."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__(config.width)
        self.norm_first = config.norm_first

    def branch(self, x: Tensor) -> Tensor:
        return self(x) if self.norm_first else x

    def join(self, x: Tensor, update: Tensor) -> Tensor:
        return x + update if self.norm_first else self(x + update)


class Block(Layer):
    """Self-attention and feed-forward: an encoder layer, and two thirds of a decoder layer."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.attention = MultiHeadAttention(config.width, config.heads)
        self.attention_norm = Residual(config)
        self.feed_forward = FeedForward(config.width, config.feed_forward)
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
        self.cross_attention = MultiHeadAttention(config.width, config.heads)
        self.cross_attention_norm = Residual(config)

    def attend_to_source(
        self, x: Tensor, packing: Packing, source: KeysValues, bias: Tensor, dropout: Dropout
    ) -> Tensor:
        h = self.cross_attention.attend(self.cross_attention_norm.branch(x), packing, source, bias)
        return self.cross_attention_norm.join(x, dropout(h))

    def step(
        self, x: Tensor, cache: KeysValues, source: KeysValues, bias: Tensor
    ) -> tuple[Tensor, KeysValues, Tensor]:
        h = self.attention_norm.branch(x)
        cache = self.attention.extend(cache, h)
        h, _ = self.attention.step(h, cache, bias=None)
        x = self.attention_norm.join(x, h)
        h, weights = self.cross_attention.step(self.cross_attention_norm.branch(x), source, bias)
        return self.transform(self.cross_attention_norm.join(x, h)), cache, weights


class Transformer(Seq2Seq):
    config: TransformerConfig

    def __init__(self, config: TransformerConfig, vocabulary_size: int) -> None:
        super().__init__()
        self.config = config
        self.embedding = SharedEmbedding(vocabulary_size, config.width)
        self.encoder = [Block(config) for _ in range(config.encoder_layers)]
        self.decoder = [DecoderBlock(config) for _ in range(config.decoder_layers)]
        self.encoder_norm = LayerNorm(config.width) if config.norm_first else ops.convert_to_tensor
        self.decoder_norm = LayerNorm(config.width) if config.norm_first else ops.convert_to_tensor

    def encode(self, source: Tensor, mask: Tensor, dropout: Dropout = NO_DROPOUT) -> Memory:
        packing = Packing(mask)
        bias = mask_bias(mask)[:, None, None, :]
        x = dropout(self._embed(source, packing))  # [N, D]
        for block in self.encoder:
            x = block.transform(block.attend_to_self(x, packing, bias, dropout), dropout)
        x = self.encoder_norm(x)
        layers = tuple(block.cross_attention.project(x, packing) for block in self.decoder)
        return Memory(layers, bias)

    def decode(
        self, memory: Memory, previous: Tensor, packing: Packing, dropout: Dropout = NO_DROPOUT
    ) -> Readout:
        positions = ops.arange(packing.length)
        causal = mask_bias(positions[:, None] >= positions[None, :])
        x = dropout(self._embed(previous, packing))
        for block, source in zip(self.decoder, memory.layers, strict=True):
            x = block.attend_to_self(x, packing, causal, dropout)
            x = block.attend_to_source(x, packing, source, memory.bias, dropout)
            x = block.transform(x, dropout)
        return Readout(self.decoder_norm(x))

    def initial_state(self, memory: Memory) -> tuple[KeysValues, ...]:
        sentences, heads, length, depth = ops.shape(memory.layers[0].keys)
        # A literal 0 would fix the length in the graph, and the cache must be free to grow.
        empty = ops.zeros((sentences, heads, 0 * length, depth), dtype=self.compute_dtype)
        return (KeysValues(empty, empty),) * len(self.decoder)

    def step(
        self, previous: Tensor, position: Tensor, state: tuple[KeysValues, ...], memory: Memory
    ) -> Step:
        x = self.embedding(previous) + self._sinusoids(ops.reshape(position, [1]))
        caches = []
        for block, cache, source in zip(self.decoder, state, memory.layers, strict=True):
            x, cache, attention = block.step(x, cache, source, memory.bias)
            caches.append(cache)
        return Step(
            Readout(self.decoder_norm(x)).log_probs(self.embedding), attention, tuple(caches)
        )

    def _embed(self, tokens: Tensor, packing: Packing) -> Tensor:
        table = self._sinusoids(ops.arange(packing.length))
        return self.embedding(packing.pack(tokens)) + ops.take(table, packing.positions, axis=0)

    def _sinusoids(self, positions: Tensor) -> Tensor:
        return ops.cast(sinusoids(positions, self.config.width), self.compute_dtype)
