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
    hidden = model.decode(model.encode(source, source_mask, dropout), previous, packing, dropout)
    gold = packing.pack(target)  # [N]
    logits = model.embedding.logits(hidden)
    losses = ops.sparse_categorical_crossentropy(gold, logits, from_logits=True)
    if label_smoothing:
        losses += label_smoothing * _gold_minus_mean_logit(model, hidden, gold)
    return packing.unpack(losses)


def _gold_minus_mean_logit(model: Seq2Seq, hidden: Tensor, gold: Tensor) -> Tensor:
    """What uniform smoothing adds to the loss. Logits are linear in the embedding table, so this
    needs no pass over all `[N, V]` of them, forward or backward."""
    table, bias = model.embedding.table, model.embedding.bias
    direction = ops.take(table, gold, axis=0) - ops.mean(table, axis=0)
    offset = ops.take(bias, gold, axis=0) - ops.mean(bias)
    return ops.sum(ops.cast(hidden, "float32") * direction, axis=1) + offset
