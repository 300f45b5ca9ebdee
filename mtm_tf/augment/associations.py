"""Which words translate which, guessed from the pairs that they share."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice

from mtm_tf.formats.pairs import Pair
from mtm_tf.text.names import WordCounts, lower_case_words

_MOST_PAIRS, _MOST_WORDS, _FEWEST_PAIRS = 200_000, 15, 5


def associations(pairs: Iterable[Pair]) -> dict[str, dict[str, float]]:
    """Each source word's Dice coefficient with the target words that it often meets."""
    sources, targets = WordCounts(), WordCounts()
    met: dict[str, Counter[str]] = defaultdict(Counter)
    # Words in lower case only, which leaves most names out.
    with_words = ((pair, [sorted(lower_case_words(side)) for side in pair]) for pair in pairs)
    short = ((pair, words) for pair, words in with_words if max(map(len, words)) <= _MOST_WORDS)
    for (source, target), (source_words, target_words) in islice(short, _MOST_PAIRS):
        sources.add(source)
        targets.add(target)
        for word in source_words:
            met[word].update(target_words)
    return {
        word: {
            other: 2 * count / (sources.lower_case[word] + targets.lower_case[other])
            for other, count in others.items()
            if count >= _FEWEST_PAIRS and not targets.is_name(other)
        }
        for word, others in met.items()
        if not sources.is_name(word)
    }
