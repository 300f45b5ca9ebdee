"""Which words translate which, guessed from the pairs that they share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice

from mtm_tf.formats.pairs import Pair

WORD = re.compile(r"[^\W\d_]+")
_MOST_PAIRS, _MOST_WORDS, _FEWEST_PAIRS = 200_000, 15, 5


def associations(pairs: Iterable[Pair]) -> dict[str, dict[str, float]]:
    """Each source word's Dice coefficient with the target words that it often meets."""
    sources, targets = Counter[str](), Counter[str]()
    met: dict[str, Counter[str]] = defaultdict(Counter)
    # Words in lower case only, which leaves names out.
    sides = ([sorted(filter(str.islower, {*WORD.findall(s)})) for s in pair] for pair in pairs)
    short = (pair for pair in sides if max(map(len, pair)) <= _MOST_WORDS)
    for source, target in islice(short, _MOST_PAIRS):
        sources.update(source)
        targets.update(target)
        for word in source:
            met[word].update(target)
    return {
        word: {
            other: 2 * count / (sources[word] + targets[other])
            for other, count in others.items()
            if count >= _FEWEST_PAIRS
        }
        for word, others in met.items()
    }
