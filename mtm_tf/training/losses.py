"""Losses, in `keras.ops` alone."""

from keras import ops

from mtm_tf.layers import Tensor
from mtm_tf.layers.noise import NO_DROPOUT, Dropout
from mtm_tf.layers.packing import Packing
from mtm_tf.models.seq2seq import Seq2Seq


def token_losses(
    model: Seq2Seq,
    batch: tuple[Tensor, Tensor, Tensor, Tensor],
    start_id: int,
    label_smoothing: float = 0.0,
    dropout: Dropout = NO_DROPOUT,
) -> Tensor:
    """The cross-entropy of each target token, `[B, T]`, with zeros for padding."""
    source, source_mask, target, target_mask = batch
    packing = Packing(target_mask)
    previous = ops.pad(target[:, :-1], [[0, 0], [1, 0]], constant_values=start_id)
    readout = model.decode(model.encode(source, source_mask, dropout), previous, packing, dropout)
    return packing.unpack(
        readout.cross_entropy(model.embedding, packing.pack(target), label_smoothing)
    )
