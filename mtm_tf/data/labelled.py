"""Labelled texts as tf.data batches of strings. A batch holds texts of like length."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import count, cycle, islice

import tensorflow as tf

from mtm_tf.data.batches import Position, untuned
from mtm_tf.errors import MtmError
from mtm_tf.formats.labelled import Columns, Example, Examples, by_label, read_labelled
from mtm_tf.formats.lines import chunks

# Sorting a whole epoch would give the same batches every time.
_BATCHES_SORTED_TOGETHER = 12
_TEXTS_AND_LABELS = (tf.TensorSpec([None], tf.string),) * 2


def labelled_dataset(
    examples: Examples,
    batch_size: int = 16,
    *,
    balanced: bool = False,
    seed: int = 0,
    text_column: str = "text",
    label_column: str = "label",
) -> tf.data.Dataset:
    """Batches of `(texts, labels)`, in a new order in each epoch.

    Example:
        trainer.fit(labelled_dataset("tweets.csv", batch_size=16, balanced=True))

    Args:
        examples: A labelled table or other location, or `(text, label)` pairs.
        batch_size: The most texts in a batch.
        balanced: Whether to repeat rarer classes until all are as large, as the paper does.
        seed: Decides the orders.
        text_column: The name of the texts' column.
        label_column: The name of the labels' column. Labels come out in lower case.
    """
    if batch_size < 1:
        raise MtmError("batch_size must be at least 1.")
    read = read_labelled(examples, Columns(text_column, label_column))

    def epoch(number: int) -> Iterator[tuple]:
        for batch in _epoch(read, batch_size, balanced, random.Random(int(number))):
            yield tuple(zip(*batch, strict=True))

    def dataset_of(number: tf.Tensor) -> tf.data.Dataset:
        return tf.data.Dataset.from_generator(
            epoch, args=[number], output_signature=_TEXTS_AND_LABELS
        )

    size = len(_oversample(read, random.Random(0)) if balanced else read)
    # TensorFlow takes a seed of 0 for none.
    numbers = tf.data.Dataset.random(seed + 1, rerandomize_each_iteration=True)
    counted = tf.data.experimental.assert_cardinality(math.ceil(size / batch_size))
    return untuned(numbers.take(1).flat_map(dataset_of).apply(counted))


def labelled_stream(
    examples: Sequence[Example],
    size: int,
    balanced: bool,
    seed: int,
    start: Position,
    shown_as: Callable[[Example], tuple[str, str]] | None = None,
) -> tf.data.Dataset:
    """Endless batches from `start` on, each with the position that follows it."""

    def batches() -> Iterator[tuple]:
        for block in count(start.block):
            epoch = _epoch(examples, size, balanced, random.Random(f"{seed} {block}"))
            for index in range(start.batch if block == start.block else 0, len(epoch)):
                rows = map(shown_as, epoch[index]) if shown_as else epoch[index]
                yield tuple(zip(*rows, strict=True)), Position(block, index + 1)

    position = Position(*[tf.TensorSpec([], tf.int64)] * 2)
    signature = _TEXTS_AND_LABELS, position
    return untuned(tf.data.Dataset.from_generator(batches, output_signature=signature))


def _epoch(
    examples: Sequence[Example], size: int, balanced: bool, rng: random.Random
) -> list[list[Example]]:
    drawn = _oversample(examples, rng) if balanced else list(examples)
    rng.shuffle(drawn)
    batches = [
        batch
        for pool in chunks(drawn, size * _BATCHES_SORTED_TOGETHER)
        for batch in chunks(sorted(pool, key=lambda example: len(example.text)), size)
    ]
    rng.shuffle(batches)
    return batches


def _oversample(examples: Sequence[Example], rng: random.Random) -> list[Example]:
    """Repeats each class's examples until it is as large as the largest."""
    groups = by_label(examples).values()
    size = max(map(len, groups))
    return [e for group in groups for e in islice(cycle(rng.sample(group, len(group))), size)]
