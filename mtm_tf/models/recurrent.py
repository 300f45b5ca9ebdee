"""The attentional GRU or LSTM model of Soto (2018), which is Nematus's."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from keras import ops

from mtm_tf.config.schema import RecurrentConfig
from mtm_tf.layers.basic import Linear
from mtm_tf.layers.cells import CELLS, Cell
from mtm_tf.layers.component import serializable
from mtm_tf.layers.conditional_decoder import AttendedSource, ConditionalDecoder
from mtm_tf.layers.embedding import SharedEmbedding
from mtm_tf.layers.kernels import take
from mtm_tf.layers.masks import mask_bias
from mtm_tf.layers.noise import NO_DROPOUT, Dropout
from mtm_tf.layers.packing import Packing, packing_of
from mtm_tf.layers.readout import Pointer, Readout
from mtm_tf.layers.recurrence import scan
from mtm_tf.layers.tensors import Tensor
from mtm_tf.models.seq2seq import Seq2Seq, State, Step


class EncoderOutput(NamedTuple):
    attended: AttendedSource
    source: Tensor  # [B, S] tokens
    summary: Tensor  # [B, units]


@serializable
class Recurrent(Seq2Seq):
    """A bidirectional encoder, a conditional decoder and a deep output.

    Example:
        Recurrent({"architecture": "gru", "embedding": 8, "units": 16}, 100).summary()

    Args:
        config: A `RecurrentConfig`, or its keys and values.
        vocabulary_size: The number of tokens.
        **kwargs: `seed`, which decides the first weights, and Keras's own.
    """

    config: RecurrentConfig

    def __init__(
        self, config: RecurrentConfig | Mapping[str, Any], vocabulary_size: int, **kwargs: Any
    ) -> None:
        config = RecurrentConfig.checked(config, "config")
        super().__init__(config, vocabulary_size, **kwargs)
        cell, width, units = config.architecture, config.embedding, config.units
        self.embedding = SharedEmbedding(vocabulary_size, width, **self.sublayer("embedding"))
        self.forward_cell = CELLS[cell](units, **self.sublayer("forward"))
        self.backward_cell = CELLS[cell](units, **self.sublayer("backward"))
        self.bridge = Linear(units, **self.sublayer("bridge"))
        self.decoder = ConditionalDecoder(
            units, cell, config.attention_history, **self.sublayer("decoder")
        )
        self.deep_output = Linear(width, **self.sublayer("deep_output"))
        self.copy_gate = Linear(1, **self.sublayer("copy_gate")) if config.pointer else None

        self.embedding.build((None, None))
        self.forward_cell.build((None, width))
        self.backward_cell.build((None, width))
        self.bridge.build((None, 2 * units))
        self.decoder.build((None, None, width), (None, None, 2 * units))
        self.deep_output.build((None, 3 * units + width))
        if self.copy_gate is not None:
            self.copy_gate.build((None, 3 * units + width))
        self.built = True

    def encode(self, source: Tensor, mask: Tensor, dropout: Dropout = NO_DROPOUT) -> EncoderOutput:
        packing = packing_of(mask)
        embeddings = dropout(self.embedding(packing.pack(source)))  # [N, embedding]
        forward = self._read(self.forward_cell, embeddings, packing)
        backward = self._read(self.backward_cell, packing.reverse(embeddings), packing)
        packed = dropout(ops.concatenate([forward, packing.reverse(backward)], axis=1))
        annotations = packing.unpack(packed)
        mean = ops.sum(annotations, axis=1) / ops.cast(packing.lengths[:, None], self.compute_dtype)
        keys = packing.unpack(self.decoder.attention.key(packed))
        attended = AttendedSource(keys, annotations, mask_bias(mask)[:, None, :])
        return EncoderOutput(attended, source, summary=ops.tanh(self.bridge(mean)))

    def decode(
        self,
        encoded: EncoderOutput,
        previous: Tensor,
        packing: Packing,
        dropout: Dropout = NO_DROPOUT,
    ) -> Readout:
        embeddings = dropout(self.embedding(packing.pack(previous)))
        projected = packing.unpack_by_time(self.decoder.before.project(embeddings))
        states = self.decoder.unroll(projected, self.initial_state(encoded).own, encoded.attended)
        weights = ops.transpose(states.attention, [1, 0, 2])  # [B, T, S]
        context = packing.pack(ops.matmul(weights, encoded.attended.annotations))
        features = [packing.pack_by_time(states.cell[0]), context, embeddings]
        source = take(encoded.source, packing.rows)
        return self._read_out(features, packing.pack(weights), source, dropout)

    def initial_state(self, encoded: EncoderOutput, room: Tensor | None = None) -> State:
        return State(self.decoder.start(encoded.summary, encoded.attended))

    def step(
        self,
        previous: Tensor,
        position: Tensor,
        state: State,
        encoded: EncoderOutput,
        kernel: Tensor | None = None,
    ) -> Step:
        embeddings, annotations = self.embedding(previous), encoded.attended.annotations
        now = self.decoder.step(
            self.decoder.before.project(embeddings), state.own, encoded.attended
        )
        sentences, length, width = ops.shape(annotations)
        weights = ops.reshape(now.attention, [sentences, -1, length])  # [B, K, S]
        context = ops.reshape(ops.matmul(weights, annotations), [-1, width])
        source = take(encoded.source, ops.arange(ops.shape(previous)[0]) // ops.shape(weights)[1])
        readout = self._read_out([now.cell[0], context, embeddings], now.attention, source)
        return Step(readout.log_probs(self.embedding, kernel), now.attention, State(now))

    def _read(self, cell: Cell, inputs: Tensor, packing: Packing) -> Tensor:
        """A cell's outputs over packed inputs. Padding comes last, so it needs no mask."""
        zeros = ops.zeros((packing.sentences, self.config.units), dtype=self.compute_dtype)
        projected = packing.unpack_by_time(cell.project(inputs))
        states = scan(cell.step, cell.start(zeros), projected, [cell.recur])
        return packing.pack_by_time(states[0])

    def _read_out(
        self,
        features: list[Tensor],
        attention: Tensor,
        source: Tensor,
        dropout: Dropout = NO_DROPOUT,
    ) -> Readout:
        """The deep output, from the decoder's state, its context and the previous embedding."""
        joined = ops.concatenate(features, axis=1)
        hidden = dropout(ops.tanh(self.deep_output(joined)))
        if self.copy_gate is None:
            return Readout(hidden)
        return Readout(hidden, Pointer(self.copy_gate(joined), attention, source))
