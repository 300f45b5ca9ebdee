"""Pairs as the padded token ids that a network trains on."""

from typing import NamedTuple

import tensorflow as tf

from mtm_tf.text.sentences import normalise
from mtm_tf.text.subwords import Subwords


class Batch(NamedTuple):
    """Padded token ids, each sentence followed by the end token."""

    source: tf.Tensor  # [B, S]
    source_mask: tf.Tensor
    target: tf.Tensor  # [B, T]
    target_mask: tf.Tensor


BATCH_SPEC = Batch(*(tf.TensorSpec([None, None], dtype) for dtype in [tf.int32, tf.bool] * 2))


class Position(NamedTuple):
    """A place in an endless stream of batches."""

    block: int = 0
    batch: int = 0


def make_batch(sources: tf.Tensor, targets: tf.Tensor, subwords: Subwords) -> Batch:
    """Tokenises and pads a batch of pairs, for a `LikelihoodTrainer`.

    Example:
        pairs.batch(32).map(lambda sources, targets: make_batch(sources, targets, subwords))

    Args:
        sources: Strings, `[B]`.
        targets: Their translations.
        subwords: A translator's `subwords`.
    """
    sources, targets = (
        tf.strings.regex_replace(normalise(side), r"\s+", " ") for side in (sources, targets)
    )
    return pad_batch(subwords.encode(sources), subwords.encode_target(targets), subwords)


def untuned(dataset: tf.data.Dataset) -> tf.data.Dataset:
    """Dropping an iterator waits for its tuning thread, which may be asleep for a minute."""
    options = tf.data.Options()
    options.autotune.enabled = False
    return dataset.with_options(options)


def pad_batch(source: tf.RaggedTensor, target: tf.RaggedTensor, subwords: Subwords) -> Batch:
    return Batch(*subwords.pad_source(source), *subwords.pad(target))
