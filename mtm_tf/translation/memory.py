"""A translation memory: sentences that people have translated before."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

import regex
from rapidfuzz import fuzz, process

from mtm_tf.checks.quantities import quantities_of
from mtm_tf.errors import MtmError
from mtm_tf.formats.lines import tidy
from mtm_tf.formats.pairs import Pair, read_pairs
from mtm_tf.languages import Languages

_LEAST_SIMILARITY = 70


class NearMatch(NamedTuple):
    words: list[str]  # of its translation, without any number or unit
    similarity: float  # from 0 to 1


class TranslationMemory:
    """Of two translations of one source, the later counts."""

    def __init__(self, pairs: Iterable[Pair], languages: Languages) -> None:
        self._quantities = quantities_of(languages)
        self._exact = dict(pair for pair in pairs if all(pair))
        self._targets = list(self._exact.values())
        self._sources = list(map(_comparable, self._exact))

    @classmethod
    def read(cls, path: str | Path, languages: Languages) -> Self:
        if not (memory := cls(read_pairs(path, languages), languages))._exact:
            raise MtmError(f"{path} has no translated pairs.")
        return memory

    def exact(self, source: str) -> str | None:
        return self._exact.get(tidy(source))

    def near(self, source: str) -> NearMatch | None:
        found = process.extractOne(
            _comparable(source), self._sources, scorer=fuzz.ratio, score_cutoff=_LEAST_SIMILARITY
        )
        if found is None:
            return None
        _, similarity, index = found
        return NearMatch(self._quantities.remove(self._targets[index]).split(), similarity / 100)


def _comparable(source: str) -> str:
    """Sentences that differ only in their numbers are as near as can be."""
    return regex.sub(r"\pN+", "0", tidy(source).casefold())
