"""The Transformer of Vaswani et al. (2017) and its published kin, computed on real tokens only."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from keras import ops

from mtm_tf.config.schema import TransformerConfig
from mtm_tf.layers.attention import KeysValues, Place
from mtm_tf.layers.basic import LayerNorm
from mtm_tf.layers.blocks import DecoderBlock, EncoderBlock
from mtm_tf.layers.component import serializable
from mtm_tf.layers.embedding import Embedding, SharedEmbedding
from mtm_tf.layers.kernels import take
from mtm_tf.layers.masks import causal_bias, mask_bias
from mtm_tf.layers.noise import NO_DROPOUT, Dropout
from mtm_tf.layers.packing import Packing, packing_of
from mtm_tf.layers.positions import RelativePositions, sinusoids
from mtm_tf.layers.readout import Readout
from mtm_tf.layers.tensors import Tensor
from mtm_tf.models.caches import empty_caches, opened_at
from mtm_tf.models.seq2seq import Seq2Seq, State, Step


class EncoderOutput(NamedTuple):
    layers: tuple[KeysValues, ...]  # the source, as each decoder layer attends to it
    bias: Tensor  # [B, 1, 1, S]


@serializable
class Transformer(Seq2Seq):
    """The one Transformer network, whose config covers our own models and pretrained ones.

    Example:
        sizes = {"width": 8, "feed_forward": 16, "heads": 2}
        Transformer({**sizes, "encoder_layers": 1, "decoder_layers": 1}, 100).summary()

    Args:
        config: A `TransformerConfig`, or its keys and values.
        vocabulary_size: The number of tokens.
        **kwargs: `seed`, which decides the first weights, and Keras's own.
    """

    config: TransformerConfig

    def __init__(
        self, config: TransformerConfig | Mapping[str, Any], vocabulary_size: int, **kwargs: Any
    ) -> None:
        config = TransformerConfig.checked(config, "config")
        super().__init__(config, vocabulary_size, **kwargs)
        self.embedding = SharedEmbedding(
            vocabulary_size,
            config.width,
            config.scale_embeddings,
            config.tied_output,
            **self.sublayer("embedding"),
        )
        self.embedding.build((None, None))
        if config.source_vocabulary:
            self.source_embedding = Embedding(
                config.source_vocabulary,
                config.width,
                config.scale_embeddings,
                **self.sublayer("source_embedding"),
            )
            self.source_embedding.build((None, None))
        self.encoder = [
            self._block(EncoderBlock, f"encoder.{n}") for n in range(config.encoder_layers)
        ]
        self.decoder = [
            self._block(DecoderBlock, f"decoder.{n}") for n in range(config.decoder_layers)
        ]
        shape = None, None, config.width
        for block in self.encoder:
            block.build(shape)
        for block in self.decoder:
            block.build(shape, shape)
        if config.norm_first:
            self.encoder_norm = self._final_norm("encoder_norm")
            self.decoder_norm = self._final_norm("decoder_norm")
        if buckets := config.relative_buckets:
            self.encoder_positions = self._positions("encoder_positions", buckets, causal=False)
            self.decoder_positions = self._positions("decoder_positions", buckets, causal=True)
        self.built = True

    def encode(self, source: Tensor, mask: Tensor, dropout: Dropout = NO_DROPOUT) -> EncoderOutput:
        packing = packing_of(mask)
        positions = ops.arange(packing.length)
        bias = own_bias = mask_bias(mask)[:, None, None, :]
        if self.config.relative_buckets:
            own_bias = bias + self.encoder_positions(positions, positions)
        embedding = self.source_embedding if self.config.source_vocabulary else self.embedding
        x = embedding(packing.pack(source))  # [N, D]
        x = dropout(self._positioned(x, positions, packing.positions))
        for block in self.encoder:
            x = block.encode(x, packing, own_bias, dropout)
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
        if (token := self.config.token_before_start) is None:
            return self._read_out(self._decode(encoded, previous, packing, dropout))
        previous = ops.pad(previous, [[0, 0], [1, 0]], constant_values=token)
        longer = packing_of(ops.arange(packing.length + 1)[None, :] <= packing.lengths[:, None])
        x = longer.unpack(self._decode(encoded, previous, longer, dropout))
        return self._read_out(packing.pack(x[:, 1:]))

    def initial_state(self, encoded: EncoderOutput, room: Tensor | None = None) -> State:
        if (token := self.config.token_before_start) is None:
            return empty_caches(encoded.layers, room)
        state = empty_caches(encoded.layers, None if room is None else room + 1)
        tokens, first = ops.zeros(ops.shape(encoded.bias)[:1], "int32") + token, ops.array(0)
        return self._step(tokens, first, Place(first, 1), state, encoded)[2]

    def step(
        self,
        previous: Tensor,
        position: Tensor,
        state: State,
        encoded: EncoderOutput,
        kernel: Tensor | None = None,
    ) -> Step:
        before = int(self.config.token_before_start is not None)
        width = ops.shape(previous)[0] // ops.shape(encoded.bias)[0]
        place = Place(before + position * width, width)
        x, attention, state = self._step(previous, before + position, place, state, encoded)
        return Step(self._read_out(x).log_probs(self.embedding, kernel), attention, state)

    def _decode(
        self, encoded: EncoderOutput, previous: Tensor, packing: Packing, dropout: Dropout
    ) -> Tensor:
        positions = ops.arange(packing.length)
        own_bias = causal_bias(packing.length)
        if self.config.relative_buckets:
            own_bias += self.decoder_positions(positions, positions)
        x = self.embedding(packing.pack(previous))
        x = dropout(self._positioned(x, positions, packing.positions))
        for block, source in zip(self.decoder, encoded.layers, strict=True):
            x = block.decode(x, packing, own_bias, source, encoded.bias, dropout)
        return x

    def _step(
        self, previous: Tensor, position: Tensor, place: Place, state: State, encoded: EncoderOutput
    ) -> tuple[Tensor, Tensor, State]:
        """The last layer's output and attention, and the next state."""
        ancestry, caches = opened_at(place, state)
        here, columns = ops.reshape(position, [1]), ops.shape(ancestry)[1]
        own_bias = ops.reshape(ancestry, [-1, 1, place.width, columns])
        if self.config.relative_buckets:
            written_at = position + (ops.arange(columns) - place.column) // place.width
            own_bias += self.decoder_positions(here, written_at)
        x = self._positioned(self.embedding(previous), here, ops.zeros_like(here))
        fuller = []
        for block, cache, source in zip(self.decoder, caches, encoded.layers, strict=True):
            x, cache, weights = block.step(x, cache, own_bias, source, encoded.bias, place)
            fuller.append(cache)
        attention = ops.reshape(ops.mean(weights, axis=1), [-1, ops.shape(weights)[3]])
        return x, attention, State(ancestry, tuple(fuller))

    def _positioned(self, x: Tensor, positions: Tensor, index: Tensor) -> Tensor:
        """For embeddings that stand at `positions[index]`: each sinusoid is computed once."""
        if self.config.relative_buckets:
            return x
        table = sinusoids(positions, self.config.width, self.config.fairseq_positions)
        return x + take(ops.cast(table, self.compute_dtype), index)

    def _read_out(self, x: Tensor) -> Readout:
        x = self.decoder_norm(x) if self.config.norm_first else x
        return Readout(x * self.config.width**-0.5 if self.config.scale_output else x)

    def _block(self, kind: type[Any], name: str) -> Any:
        config = self.config
        return kind(
            config.heads,
            config.feed_forward,
            dropout=config.dropout,
            norm_first=config.norm_first,
            head_size=config.head_size,
            scaled=config.scale_attention,
            activation=config.activation,
            gated=config.gated,
            use_bias=config.biases,
            epsilon=config.norm_epsilon,
            rms=config.rms_norm,
            **self.sublayer(name),
        )

    def _final_norm(self, name: str) -> LayerNorm:
        norm = LayerNorm(self.config.norm_epsilon, self.config.rms_norm, **self.sublayer(name))
        norm.build((None, None, self.config.width))
        return norm

    def _positions(self, name: str, buckets: int, causal: bool) -> RelativePositions:
        config = self.config
        # Attention scores are float32 in any precision.
        options: dict[str, Any] = self.sublayer(name) | {"dtype": "float32"}
        positions = RelativePositions(
            config.heads, buckets, config.relative_distance, causal, **options
        )
        positions.build((None,), (None,))
        return positions
