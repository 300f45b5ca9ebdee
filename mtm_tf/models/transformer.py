"""The Transformer of Vaswani et al. (2017), Marian and T5, computed on real tokens only."""

from typing import NamedTuple

from keras import ops

from mtm_tf.config.schema import TransformerConfig
from mtm_tf.layers import Tensor
from mtm_tf.layers.attention import KeysValues, mask_bias
from mtm_tf.layers.basic import LayerNorm
from mtm_tf.layers.blocks import Block, DecoderBlock
from mtm_tf.layers.embedding import SharedEmbedding
from mtm_tf.layers.kernels import take
from mtm_tf.layers.noise import NO_DROPOUT, Dropout
from mtm_tf.layers.packing import Packing
from mtm_tf.layers.positions import RelativePositions, sinusoids
from mtm_tf.layers.readout import Readout
from mtm_tf.models.seq2seq import Seq2Seq, Step


class EncoderOutput(NamedTuple):
    layers: tuple[KeysValues, ...]  # the source, as each decoder layer attends to it
    bias: Tensor  # [B, 1, 1, S]


class Transformer(Seq2Seq):
    config: TransformerConfig

    def __init__(self, config: TransformerConfig, vocabulary_size: int) -> None:
        super().__init__()
        self.config = config
        self.embedding = SharedEmbedding(
            vocabulary_size, config.width, config.scale_embeddings, config.tied_output
        )
        self.encoder = [Block(config) for _ in range(config.encoder_layers)]
        self.decoder = [DecoderBlock(config) for _ in range(config.decoder_layers)]
        if config.norm_first:
            self.encoder_norm = LayerNorm(config.width, config.norm_epsilon, config.rms_norm)
            self.decoder_norm = LayerNorm(config.width, config.norm_epsilon, config.rms_norm)
        if config.relative_buckets:
            sizes = config.heads, config.relative_buckets, config.relative_distance
            self.encoder_positions = RelativePositions(*sizes, causal=False)
            self.decoder_positions = RelativePositions(*sizes, causal=True)

    def encode(self, source: Tensor, mask: Tensor, dropout: Dropout = NO_DROPOUT) -> EncoderOutput:
        packing = Packing(mask)
        positions = ops.arange(packing.length)
        bias = own_bias = mask_bias(mask)[:, None, None, :]
        if self.config.relative_buckets:
            own_bias = bias + self.encoder_positions(positions, positions)
        x = dropout(self._embed(packing.pack(source), positions, packing.positions))  # [N, D]
        for block in self.encoder:
            x = block.transform(block.attend_to_self(x, packing, own_bias, dropout), dropout)
        x = self.encoder_norm(x) if self.config.norm_first else x
        layers = tuple(block.cross_attention.project(x, packing) for block in self.decoder)
        return EncoderOutput(layers, bias)

    def decode(
        self,
        encoded: EncoderOutput,
        previous: Tensor,
        packing: Packing,
        dropout: Dropout = NO_DROPOUT,
    ) -> Readout:
        positions = ops.arange(packing.length)
        own_bias = mask_bias(positions[:, None] >= positions[None, :])
        if self.config.relative_buckets:
            own_bias += self.decoder_positions(positions, positions)
        x = dropout(self._embed(packing.pack(previous), positions, packing.positions))
        for block, source in zip(self.decoder, encoded.layers, strict=True):
            x = block.attend_to_self(x, packing, own_bias, dropout)
            x = block.attend_to_source(x, packing, source, encoded.bias, dropout)
            x = block.transform(x, dropout)
        return self._read_out(x)

    def initial_state(self, encoded: EncoderOutput) -> tuple[KeysValues, ...]:
        sentences, heads, length, depth = ops.shape(encoded.layers[0].keys)
        # A literal 0 would fix the length in the graph, and the cache must be free to grow.
        empty = ops.zeros((sentences, heads, 0 * length, depth), dtype=self.compute_dtype)
        return (KeysValues(empty, empty),) * len(self.decoder)

    def step(
        self,
        previous: Tensor,
        position: Tensor,
        state: tuple[KeysValues, ...],
        encoded: EncoderOutput,
        kernel: Tensor | None = None,
    ) -> Step:
        here, own_bias = ops.reshape(position, [1]), None
        if self.config.relative_buckets:
            own_bias = self.decoder_positions(here, ops.arange(position + 1))
        x = self._embed(previous, here, ops.zeros_like(here))
        bias, caches = ops.expand_dims(encoded.bias, 1), []
        for block, cache, source in zip(self.decoder, state, encoded.layers, strict=True):
            x, cache, attention = block.step(x, cache, own_bias, source, bias)
            caches.append(cache)
        return Step(self._read_out(x).log_probs(self.embedding, kernel), attention, tuple(caches))

    def _embed(self, tokens: Tensor, positions: Tensor, index: Tensor) -> Tensor:
        """Embeds `tokens`, which stand at `positions[index]`: each sinusoid is computed once."""
        x = self.embedding(tokens)
        if self.config.relative_buckets:
            return x
        table = ops.cast(sinusoids(positions, self.config.width), self.compute_dtype)
        return x + take(table, index)

    def _read_out(self, x: Tensor) -> Readout:
        x = self.decoder_norm(x) if self.config.norm_first else x
        return Readout(x * self.config.width**-0.5 if self.config.scale_output else x)
