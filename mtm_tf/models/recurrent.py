"""The attentional GRU or LSTM model of Soto (2018), which is Nematus's."""

from collections.abc import Callable
from typing import Any, NamedTuple

from keras import ops

from mtm_tf.config.schema import RecurrentConfig
from mtm_tf.layers import Tensor
from mtm_tf.layers.attention import mask_bias
from mtm_tf.layers.basic import Linear
from mtm_tf.layers.cells import CELLS, ConditionalCell, DecoderState, GRUCell, LSTMCell
from mtm_tf.layers.embedding import SharedEmbedding
from mtm_tf.layers.noise import NO_DROPOUT, Dropout
from mtm_tf.layers.packing import Packing
from mtm_tf.models.seq2seq import Seq2Seq, Step


class Memory(NamedTuple):
    keys: Tensor  # [B, S, units]
    annotations: Tensor  # [B, S, 2 units]
    bias: Tensor  # [B, 1, S]
    embeddings: Tensor  # [B, S, embedding]
    summary: Tensor  # [B, units]


def _scan(step: Callable[[Tensor, Any], Any], start: Any, inputs: Tensor) -> Any:
    """The state after each of the time-major `inputs`, stacked."""
    return ops.scan(lambda state, x: (step(x, state),) * 2, start, inputs)[1]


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
        if config.lexical_shortcut:
            self.lexical = Linear(width, width)
            self.copy_gate = Linear(3 * units + width, 1)

    def encode(self, source: Tensor, mask: Tensor, dropout: Dropout = NO_DROPOUT) -> Memory:
        packing = Packing(mask)
        embeddings = dropout(self.embedding(packing.pack(source)))  # [N, embedding]
        forward = self._read(self.forward, embeddings, packing)
        backward = packing.reverse(self._read(self.backward, packing.reverse(embeddings), packing))
        packed = dropout(ops.concatenate([forward, backward], axis=1))
        annotations = packing.unpack(packed)
        mean = ops.sum(annotations, axis=1) / ops.cast(packing.lengths[:, None], self.compute_dtype)
        return Memory(
            keys=packing.unpack(self.decoder.attention.key(packed)),
            annotations=annotations,
            bias=mask_bias(mask)[:, None, :],
            embeddings=packing.unpack(embeddings),
            summary=ops.tanh(self.bridge(mean)),
        )

    def decode(
        self, memory: Memory, previous: Tensor, packing: Packing, dropout: Dropout = NO_DROPOUT
    ) -> Tensor:
        embeddings = dropout(self.embedding(packing.pack(previous)))
        states = _scan(
            lambda projected, state: self._advance(projected, state, memory),
            self.initial_state(memory),
            packing.unpack_by_time(self.decoder.before.project(embeddings)),
        )
        weights = ops.transpose(states.attention, [1, 0, 2])  # [B, T, S]
        hidden = self._read_out(
            embeddings,
            output=packing.pack_by_time(states.cell[0]),
            context=packing.pack(ops.matmul(weights, memory.annotations)),
            attended=packing.pack(ops.matmul(weights, memory.embeddings)),
        )
        return dropout(hidden)

    def initial_state(self, memory: Memory) -> DecoderState:
        nowhere = ops.zeros(ops.shape(memory.keys)[:2], dtype=self.compute_dtype)
        return DecoderState(self.decoder.before.start(memory.summary), nowhere, nowhere)

    def step(self, previous: Tensor, position: Tensor, state: DecoderState, memory: Memory) -> Step:
        def mix(values: Tensor) -> Tensor:
            sentences, length, width = ops.shape(values)
            weights = ops.reshape(state.attention, [sentences, -1, length])
            return ops.reshape(ops.matmul(weights, values), [-1, width])

        embeddings = self.embedding(previous)
        state = self._advance(self.decoder.before.project(embeddings), state, memory)
        context, attended = mix(memory.annotations), mix(memory.embeddings)
        hidden = self._read_out(embeddings, state.cell[0], context, attended)
        return Step(self.embedding.logits(hidden), state.attention, state)

    def _advance(self, projected: Tensor, state: DecoderState, memory: Memory) -> DecoderState:
        return self.decoder.step(projected, state, memory.keys, memory.annotations, memory.bias)

    def _read(self, cell: GRUCell | LSTMCell, inputs: Tensor, packing: Packing) -> Tensor:
        """A cell's outputs over packed inputs. Padding comes last, so it needs no mask."""
        zeros = ops.zeros((packing.sentences, self.config.units), dtype=self.compute_dtype)
        states = _scan(cell.step, cell.start(zeros), packing.unpack_by_time(cell.project(inputs)))
        return packing.pack_by_time(states[0])

    def _read_out(
        self, embeddings: Tensor, output: Tensor, context: Tensor, attended: Tensor
    ) -> Tensor:
        features = ops.concatenate([output, context, embeddings], axis=-1)
        hidden = self.deep_output(features)
        if not self.config.lexical_shortcut:
            return ops.tanh(hidden)
        # The output layer shares the embedding table, so adding the attended source embedding
        # votes for copying that subword: names, numbers and cognates need almost no training.
        copy = ops.sigmoid(self.copy_gate(features)) * attended
        return ops.tanh(hidden + self.lexical(attended)) + copy
