"""The endless stream of labelled batches."""

import random
from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice

from mtm_tf.data.batches import Position
from mtm_tf.formats.labelled import Example, by_label
from mtm_tf.formats.lines import chunks

# Sorting a whole epoch would give the same batches every time.
_BATCHES_SORTED_TOGETHER = 12


def oversample(examples: Sequence[Example], rng: random.Random) -> list[Example]:
    """Repeats each class's examples until it is as large as the largest."""
    groups = by_label(examples).values()
    size = max(map(len, groups))
    return [e for group in groups for e in islice(cycle(rng.sample(group, len(group))), size)]


def labelled_batches(
    examples: Sequence[Example], size: int, balanced: bool, seed: int, start: Position
) -> Iterator[tuple[list[Example], Position]]:
    """Yields batches of texts of like length from `start` on, each with the position after it."""
    for block in count(start.block):
        rng = random.Random(f"{seed} {block}")
        drawn = oversample(examples, rng) if balanced else list(examples)
        rng.shuffle(drawn)
        batches = [
            batch
            for pool in chunks(drawn, size * _BATCHES_SORTED_TOGETHER)
            for batch in chunks(sorted(pool, key=lambda example: len(example.text)), size)
        ]
        rng.shuffle(batches)
        for index in range(start.batch if block == start.block else 0, len(batches)):
            yield batches[index], Position(block, index + 1)
