"""Losses, in `keras.ops` alone."""

from typing import Any

from keras import ops

from mtm_tf.layers.kernels import take
from mtm_tf.layers.noise import NO_DROPOUT, Dropout
from mtm_tf.layers.packing import packing_of
from mtm_tf.layers.tensors import Tensor
from mtm_tf.models.seq2seq import Seq2Seq
from mtm_tf.search.hypotheses import TokenRules, take_columns


def token_losses(
    model: Seq2Seq,
    batch: tuple[Tensor, Tensor, Tensor, Tensor],
    start_id: int,
    label_smoothing: float = 0.0,
    dropout: Dropout = NO_DROPOUT,
) -> Tensor:
    """The cross-entropy of each target token, `[B, T]`, with zeros for padding."""
    source, source_mask, target, target_mask = batch
    packing = packing_of(target_mask)
    previous = shifted(target, start_id)
    readout = model.decode(model.encode(source, source_mask, dropout), previous, packing, dropout)
    return packing.unpack(
        readout.cross_entropy(model.embedding, packing.pack(target), label_smoothing)
    )


def policy_log_probs(
    model: Seq2Seq, encoded: Any, target: Tensor, mask: Tensor, limits: Tensor, rules: TokenRules
) -> Tensor:
    """The log-probability, `[B]`, that a search under `rules` samples each target."""
    packing, previous = packing_of(mask), shifted(target, rules.start_id)
    log_probs = rules.apply(
        model.decode(encoded, previous, packing).log_probs(model.embedding),
        packing.pack(previous),
        packing.positions,
        take(limits, packing.rows),
    )
    chosen = take_columns(log_probs, packing.pack(target)[:, None])[:, 0]
    return ops.sum(packing.unpack(chosen), axis=1)


def shifted(target: Tensor, start_id: int) -> Tensor:
    return ops.pad(target[:, :-1], [[0, 0], [1, 0]], constant_values=start_id)
