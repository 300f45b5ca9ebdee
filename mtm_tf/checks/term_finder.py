"""Finding any of many terms in a text, in time that grows only with the text."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from mtm_tf.checks.term_words import LONGEST_ENDING, Word, key_of, stems_of, words_of
from mtm_tf.formats.lines import tidy
from mtm_tf.languages import rules_of

# A term's words. Spellings that are the same term have the same key.
type Key = tuple[str, ...]

_CACHED_WORDS = 100_000


class Occurrence(NamedTuple):
    start: int
    end: int
    key: Key


def term_key(term: str) -> Key:
    return tuple(key_of(word.text) for word in words_of(tidy(term)))


class TermFinder:
    def __init__(self, keys: Iterable[Key], language: str) -> None:
        self._keys, self._language = set(keys), rules_of(language)
        self._beginnings = {key[:n] for key in self._keys for n in range(1, len(key) + 1)}
        longest = max((len(word) for key in self._keys for word in key), default=0)
        # A text's word may have a soft hyphen after every letter.
        self._longest_word = 2 * (longest + LONGEST_ENDING)
        self._stems = lru_cache(_CACHED_WORDS)(partial(stems_of, language=self._language))

    def all(self, text: str) -> Iterator[Occurrence]:
        """By their start, and among those the longest and least inflected first."""
        words = list(words_of(text))
        for first in range(len(words)):
            yield from self._starting_at(words, first)

    def longest(self, text: str) -> Iterator[Occurrence]:
        """From left to right, the longest that do not overlap."""
        position = 0
        for occurrence in self.all(text):
            if occurrence.start >= position:
                position = occurrence.end
                yield occurrence

    def _starting_at(self, words: list[Word], first: int) -> list[Occurrence]:
        paths: list[Key] = [()]
        found: list[Occurrence] = []
        for index in range(first, len(words)):
            if len(words[index].text) > self._longest_word:
                break
            longer = ((*path, stem) for path in paths for stem in self._stems(words[index].text))
            if not (paths := [path for path in longer if path in self._beginnings]):
                break
            whole = [path for path in paths if path in self._keys]
            if whole and (end := self._end_of_term(words, index)):
                found[:0] = [Occurrence(words[first].start, end, key) for key in whole]
        return found

    def _end_of_term(self, words: list[Word], last: int) -> int | None:
        """`None` if what follows makes it another term: Rh is not in Rh-, nor K+ in K+D."""
        word = words[last]
        if last + 1 == len(words) or (following := words[last + 1]).start > word.end:
            return word.end
        if following.is_sign:
            return None
        if word.text.startswith("+") and following.text.isascii() and following.text.isalnum():
            return following.end if re.fullmatch(self._language.ending, following.text) else None
        return word.end
