"""A translation memory: sentences that people have translated before."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

from rapidfuzz import fuzz, process

from mtm_tf.errors import MtmError
from mtm_tf.formats.lines import tidy
from mtm_tf.formats.pairs import Pair, read_pairs
from mtm_tf.languages import Languages
from mtm_tf.translation.memory_index import MemoryIndex

LEAST_SIMILARITY = 70
_CANDIDATES = 200
# Comparing two texts takes quadratic time, and nothing longer is a sentence.
_LONGEST_NEAR_MATCH = 2000
_NUMBER = re.compile(r"\d+")


class Match(NamedTuple):
    source: str
    translation: str
    similarity: float  # of the two sources, up to 1


class TranslationMemory:
    """Of two translations of one source, the later counts. Sources must be tidied."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        self._translations = dict(pair for pair in pairs if all(pair))
        self._sources = list(self._translations)
        self._index = MemoryIndex(map(comparable, self._sources))

    @classmethod
    def read(cls, path: str | Path, languages: Languages) -> Self:
        if not (memory := cls(read_pairs(path, languages)))._sources:
            raise MtmError(f"{path} has no translated pairs.")
        return memory

    def exact(self, source: str) -> Match | None:
        translation = self._translations.get(source := tidy(source))
        return Match(source, translation, 1.0) if translation else None

    def near(self, source: str) -> Match | None:
        """The entry whose source is most alike; of equals, the later."""
        if not 0 < len(source := tidy(source)) <= _LONGEST_NEAR_MATCH:
            return None
        wanted = comparable(source)
        rows = self._index.candidates(wanted, _CANDIDATES)
        candidates = [self._sources[row] for row in reversed(rows.tolist())]
        found = process.extractOne(
            wanted, map(comparable, candidates), scorer=fuzz.ratio, score_cutoff=LEAST_SIMILARITY
        )
        if found is None:
            return None
        stored = candidates[found[2]]
        return Match(stored, self._translations[stored], fuzz.ratio(source, stored) / 100)


def comparable(source: str) -> str:
    """Sentences that differ only in their numbers or their case are as near as can be."""
    return _NUMBER.sub("0", source.casefold())
