"""The attentional GRU or LSTM model of Soto (2018), which is Nematus's."""

from functools import partial
from typing import NamedTuple

from keras import ops

from mtm_tf.config.schema import RecurrentConfig
from mtm_tf.layers import Tensor
from mtm_tf.layers.attention import mask_bias
from mtm_tf.layers.basic import Linear
from mtm_tf.layers.cells import CELLS, ConditionalCell, DecoderState, GRUCell, LSTMCell
from mtm_tf.layers.embedding import SharedEmbedding
from mtm_tf.layers.kernels import take
from mtm_tf.layers.noise import NO_DROPOUT, Dropout
from mtm_tf.layers.packing import Packing
from mtm_tf.layers.readout import Pointer, Readout
from mtm_tf.layers.recurrence import Product, scan
from mtm_tf.models.seq2seq import Seq2Seq, Step


class EncoderOutput(NamedTuple):
    keys: Tensor  # [B, S, units]
    annotations: Tensor  # [B, S, 2 units]
    bias: Tensor  # [B, 1, S]
    source: Tensor  # [B, S]
    summary: Tensor  # [B, units]


class Recurrent(Seq2Seq):
    config: RecurrentConfig

    def __init__(self, config: RecurrentConfig, vocabulary_size: int) -> None:
        super().__init__()
        self.config = config
        kind, width, units = config.architecture, config.embedding, config.units
        self.embedding = SharedEmbedding(vocabulary_size, width)
        self.forward = CELLS[kind](width, units)
        self.backward = CELLS[kind](width, units)
        self.bridge = Linear(2 * units, units)
        self.decoder = ConditionalCell(kind, width, units, config.attention_history)
        self.deep_output = Linear(3 * units + width, width)
        self.copy_gate = Linear(3 * units + width, 1) if config.pointer else None

    def encode(self, source: Tensor, mask: Tensor, dropout: Dropout = NO_DROPOUT) -> EncoderOutput:
        packing = Packing(mask)
        embeddings = dropout(self.embedding(packing.pack(source)))  # [N, embedding]
        forward = self._read(self.forward, embeddings, packing)
        backward = packing.reverse(self._read(self.backward, packing.reverse(embeddings), packing))
        packed = dropout(ops.concatenate([forward, backward], axis=1))
        annotations = packing.unpack(packed)
        mean = ops.sum(annotations, axis=1) / ops.cast(packing.lengths[:, None], self.compute_dtype)
        return EncoderOutput(
            keys=packing.unpack(self.decoder.attention.key(packed)),
            annotations=annotations,
            bias=mask_bias(mask)[:, None, :],
            source=source,
            summary=ops.tanh(self.bridge(mean)),
        )

    def decode(
        self,
        encoded: EncoderOutput,
        previous: Tensor,
        packing: Packing,
        dropout: Dropout = NO_DROPOUT,
    ) -> Readout:
        embeddings = dropout(self.embedding(packing.pack(previous)))
        states = scan(
            partial(self._advance, encoded),
            self.initial_state(encoded),
            packing.unpack_by_time(self.decoder.before.project(embeddings)),
            self.decoder.looped(),
        )
        weights = ops.transpose(states.attention, [1, 0, 2])  # [B, T, S]
        context = packing.pack(ops.matmul(weights, encoded.annotations))
        features = [packing.pack_by_time(states.cell[0]), context, embeddings]
        source = take(encoded.source, packing.rows)
        return self._read_out(features, packing.pack(weights), source, dropout)

    def initial_state(self, encoded: EncoderOutput) -> DecoderState:
        nowhere = ops.zeros(ops.shape(encoded.keys)[:2], dtype=self.compute_dtype)
        return DecoderState(self.decoder.before.start(encoded.summary), nowhere, nowhere)

    def step(
        self,
        previous: Tensor,
        position: Tensor,
        state: DecoderState,
        encoded: EncoderOutput,
        kernel: Tensor | None = None,
    ) -> Step:
        embeddings = self.embedding(previous)
        state = self._advance(encoded, self.decoder.before.project(embeddings), state)
        sentences, length, width = ops.shape(encoded.annotations)
        weights = ops.reshape(state.attention, [sentences, -1, length])  # [B, K, S]
        context = ops.reshape(ops.matmul(weights, encoded.annotations), [-1, width])
        source = ops.repeat(encoded.source, ops.shape(weights)[1], axis=0)
        readout = self._read_out([state.cell[0], context, embeddings], state.attention, source)
        return Step(readout.log_probs(self.embedding, kernel), state.attention, state)

    def _advance(
        self,
        encoded: EncoderOutput,
        projected: Tensor,
        state: DecoderState,
        product: Product = Linear.call,
    ) -> DecoderState:
        return self.decoder.step(
            projected, state, encoded.keys, encoded.annotations, encoded.bias, product
        )

    def _read(self, cell: GRUCell | LSTMCell, inputs: Tensor, packing: Packing) -> Tensor:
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
