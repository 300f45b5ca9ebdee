"""The endless stream of training batches.

Lines are drawn from the corpora by weight, a block at a time. A block is tokenised at once, sorted
into length buckets and cut into batches, which come out in random order. A resumed run skips the
blocks before its own without tokenising them.
"""

import math
from collections.abc import Sequence

import tensorflow as tf

from mtm_tf.data.batches import Batch, Position, pad_batch, untuned
from mtm_tf.data.prepare import PreparedCorpus
from mtm_tf.data.stand_in_practice import with_stand_ins
from mtm_tf.text.subwords import Subwords

_BLOCK_PAIRS = 20_000
_SHUFFLE_PAIRS = 200_000
# Lengths in a bucket differ by at most this factor.
_BUCKET_RATIO = 1.2


def training_batches(
    corpora: Sequence[PreparedCorpus],
    subwords: Subwords,
    size: int,
    unit: str,
    seed: int,
    start: Position = Position(),  # noqa: B008
    worker: int = 0,
) -> tf.data.Dataset:
    """Yields each `Batch` from `start` on, with the `Position` that follows it.

    A batch has `size` sentences or, if `unit` is `tokens`, about `size` real tokens, counting
    the longer side of each pair.
    """

    def batches_of(block: tf.Tensor, lines: tf.Tensor) -> tf.data.Dataset:
        sides = tf.strings.split(lines, "\t").to_tensor()
        sources, targets = sides[:, 0], sides[:, 1]
        block_seed = tf.stack([tf.constant(seed + worker, tf.int64), block])
        if subwords.stand_ins:
            sources, targets = with_stand_ins(sources, targets, block_seed, subwords)
        source, target = subwords.encode(sources), subwords.encode_target(targets)
        lengths = 1 + tf.maximum(source.row_lengths(), target.row_lengths())
        groups = _group(lengths, size, unit)
        order = tf.argsort(tf.random.stateless_uniform([groups.nrows()], block_seed))

        def batch_at(index: tf.Tensor) -> tuple[Batch, Position]:
            rows = groups[order[index]]
            batch = pad_batch(tf.gather(source, rows), tf.gather(target, rows), subwords)
            return batch, Position(block, index + 1)

        return tf.data.Dataset.range(groups.nrows()).map(batch_at)

    @tf.function(autograph=False)
    def lines() -> tf.data.Dataset:
        # tf.data mixes the global seed into its own. A graph's seed takes the global one's place.
        tf.compat.v1.get_default_graph().seed = seed
        return _mixed_lines(corpora, seed + worker)

    blocks = lines().batch(_BLOCK_PAIRS).enumerate()
    return untuned(blocks.skip(start.block).flat_map(batches_of).skip(start.batch).prefetch(4))


def _mixed_lines(corpora: Sequence[PreparedCorpus], seed: int) -> tf.data.Dataset:
    corpora = [corpus for corpus in corpora if corpus.counts["kept"]]
    streams = [_endless_lines(corpus, seed) for corpus in corpora]
    sizes = [float(corpus.weight * corpus.counts["kept"]) for corpus in corpora]
    shares = [size / sum(sizes) for size in sizes]
    return tf.data.Dataset.sample_from_datasets(streams, shares, seed)


def _endless_lines(corpus: PreparedCorpus, seed: int) -> tf.data.Dataset:
    # A small corpus begins again thousands of times, so it opens no empty shard and gets no more
    # buffer than it fills.
    shards = list(map(str, corpus.shards)), [shard.stat().st_size > 0 for shard in corpus.shards]
    return (
        tf.data.Dataset.from_tensor_slices(shards)
        .shuffle(len(corpus.shards), seed)
        .filter(lambda _, has_lines: has_lines)
        .flat_map(lambda shard, _: tf.data.TextLineDataset(shard))
        .shuffle(min(_SHUFFLE_PAIRS, corpus.counts["kept"] + 1), seed)
        .repeat()
    )


def _group(lengths: tf.Tensor, size: int, unit: str) -> tf.RaggedTensor:
    """The rows of each batch: neighbours in the order of their length buckets."""
    buckets = tf.floor(tf.math.log(tf.cast(lengths, tf.float32)) / math.log(_BUCKET_RATIO))
    order = tf.argsort(buckets, stable=True)
    costs = tf.gather(lengths, order) if unit == "tokens" else tf.ones_like(lengths)
    # `unique` closes the gap that a pair larger than a whole batch leaves in the numbering.
    _, batch_of_row = tf.unique(tf.cumsum(costs, exclusive=True) // size, tf.int64)
    return tf.RaggedTensor.from_value_rowids(order, batch_of_row, validate=False)
