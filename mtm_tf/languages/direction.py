"""Whether pairs are plainly the wrong way round, judged by how each language spells.

CLDR has thousands of words in each language: the names of countries, units, months and so on.
Their letter sequences are too few to identify a language, but enough to order two known ones.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from mtm_tf.languages.codes import bare_code

_WORD = re.compile(r"[^\W\d_]+")
_CHARACTERS_READ = 200
_FEWEST_SEQUENCES = 5_000
_SMOOTHING = 1e-4
# Refusing right data is the worse mistake, so all must hold.
_FEWEST_PAIRS, _LEAST_SHARE, _LEAST_EVIDENCE = 3, 0.75, 10.0


def looks_backwards(pairs: Iterable[tuple[str, str]], source: str, target: str) -> bool:
    """False also where the pairs are too few or too alike, or a language is unknown."""
    # A sequence counts once, so that one word on every line is not taken for much evidence.
    votes, lefts, rights = [], set(), set()
    for pair in set(pairs):
        left, right = (set(_sequences(side[:_CHARACTERS_READ])) for side in pair)
        if left and right and left != right:
            votes.append(_lean(right, source, target) > _lean(left, source, target))
            lefts |= left
            rights |= right
    return (
        _is_carried(votes)
        and _lean(rights - lefts, source, target) >= _LEAST_EVIDENCE
        and _lean(lefts - rights, target, source) >= _LEAST_EVIDENCE
    )


def looks_like(texts: Iterable[str], language: str, rather_than: str) -> bool:
    """False also where the texts are too few, or a language is unknown."""
    leans = [
        _lean(set(_sequences(text[:_CHARACTERS_READ])), language, rather_than)
        for text in set(texts)
    ]
    # With no other side to compare with, borrowed words mislead more.
    return _is_carried([lean > 0 for lean in leans]) and sum(leans) >= 10 * _LEAST_EVIDENCE


def _is_carried(votes: list[bool]) -> bool:
    return sum(votes) >= max(_FEWEST_PAIRS, _LEAST_SHARE * len(votes))


def _lean(sequences: set[str], language: str, other: str) -> float:
    """The log of how much likelier the sequences are in `language`."""
    first, second = _shares(bare_code(language)), _shares(bare_code(other))
    if not (first and second):
        return 0.0
    return math.fsum(
        math.log((first.get(s, 0) + _SMOOTHING) / (second.get(s, 0) + _SMOOTHING))
        for s in sequences
    )


def _sequences(text: str) -> Iterator[str]:
    """Runs of one to three letters, with the edges of words."""
    for word in _WORD.findall(text.lower()):
        padded = f" {word} "
        for size in 1, 2, 3:
            yield from (padded[i : i + size] for i in range(len(padded) - size + 1))


@cache
def _shares(language: str) -> dict[str, float]:
    from babel import localedata

    if not (language.isalpha() and localedata.exists(language)):
        return {}
    data = localedata.load(language)
    kinds = "languages", "territories", "scripts", "currency_names", "unit_patterns", "date_fields"
    words = {word for kind in kinds for word in _WORD.findall(" ".join(_texts(data.get(kind))))}
    counts = Counter(_sequences(" ".join(words)))
    total = counts.total()
    return {s: n / total for s, n in counts.items()} if total >= _FEWEST_SEQUENCES else {}


def _texts(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, Mapping):
        for value in data.values():
            yield from _texts(value)
