"""The word-by-word difference between two sentences, and making some of those changes."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from mtm_tf.checks.term_words import WORD_OR_SYMBOL


class Edit(NamedTuple):
    """The words at `old` in one sentence give way to those at `new` in another."""

    old: range
    new: range


class Wording:
    """A sentence as its words and symbols. The capital that opens it is no part of a word."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.spans = [match.span() for match in WORD_OR_SYMBOL.finditer(text)]
        self.words = [text[start:end] for start, end in self.spans]
        self._first = next((i for i, word in enumerate(self.words) if word[0].isalnum()), None)
        if self._first is not None and self.words[self._first].istitle():
            self.words[self._first] = self.words[self._first].lower()

    def at(self, places: range) -> list[str]:
        return self.words[places.start : places.stop]

    def places_within(self, start: int, end: int) -> range:
        """The words that lie between two characters."""
        starts = [span[0] for span in self.spans]
        return range(bisect_left(starts, start), bisect_left(starts, end))

    def edits_to(self, other: Wording) -> list[Edit]:
        """From left to right, with at least one unchanged word between any two."""
        edits, old, new = [], 0, 0
        for same in LCSseq.editops(self.words, other.words).as_matching_blocks():
            if (old, new) != (same.a, same.b):
                edits.append(Edit(range(old, same.a), range(new, same.b)))
            old, new = same.a + same.size, same.b + same.size
        return edits

    def edited(self, edits: Iterable[Edit], other: Wording) -> str:
        """With those edits, which must be in order, and with its own opening capital if any."""
        text, position = "", 0
        for old, new in edits:
            before, after = self._space_before(old.start), self._space_before(old.stop)
            # Beside a word that both have, the other sentence knows the spacing.
            if new.start and self.word(old.start - 1) == other.word(new.start - 1):
                before = other._space_before(new.start)
            if self.word(old.stop) == other.word(new.stop):
                after = other._space_before(new.stop)
            text = _joined(text, self._written(range(position, old.start)))
            if new:
                text = _joined(text + before, other._written(new))
            text += after
            position = old.stop
        text = _joined(text, self._written(range(position, len(self.words)))).strip()
        return capitalised(text) if opens_with_capital(self.text) else text

    def word(self, place: int) -> str | None:
        return self.words[place] if 0 <= place < len(self.words) else None

    def _written(self, places: range) -> str:
        return self.text[self.spans[places[0]][0] : self.spans[places[-1]][1]] if places else ""

    def _space_before(self, place: int) -> str:
        if not 0 < place < len(self.spans):
            return ""
        return self.text[self.spans[place - 1][1] : self.spans[place][0]]


def _joined(left: str, right: str) -> str:
    """With a space only if two words would run into one."""
    runs_on = left and right and WORD_OR_SYMBOL.fullmatch(left[-1] + right[0])
    return f"{left} {right}" if runs_on else left + right


def opens_with_capital(text: str) -> bool:
    return next((letter for letter in text if letter.isalnum()), "").isupper()


def capitalised(text: str) -> str:
    """A first word with capitals of its own, such as pH, stays as it is."""
    first = next((match for match in WORD_OR_SYMBOL.finditer(text) if match["word"]), None)
    if first is None or not first[0].islower():
        return text
    return text[: first.start()] + first[0].capitalize() + text[first.end() :]
