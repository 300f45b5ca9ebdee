"""Finding the words with which a model translated a term, by comparing its translations."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from mtm_tf.translation.edits import Wording

# Up to this length a word is taken for an article, a preposition or the like.
_SHORT_WORD = 3
# A preposition and an article may change with a term.
_WORDS_AROUND_TERM = 2
_SIGNS = {"+", "-"}


@dataclass(frozen=True)
class OwnWords:
    draft: Wording  # the model's translation of the source
    without: Wording  # of the source without the term
    alone: Wording  # of the term by itself
    showing: Wording  # of the source with the glossary's translation in the term's place
    target: Wording  # the glossary's translation
    most_words: int  # that the model may have used for the term

    @cached_property
    def spare(self) -> Counter[str]:
        """The draft's words that the rest of the sentence does not need."""
        return counted(self.draft.words) - counted(self.without.words)

    @cached_property
    def _replaced(self) -> Counter[str]:
        return counted(self.draft.words) - counted(self.showing.words)

    def places(self) -> Iterator[range]:
        """Where in the draft they may be, the surest first."""
        # A model may fill a gap with the very word that it has for the term, or garble a sentence
        # that has a gap. So each way to find the words needs another translation to agree.
        for places, confirmed in (
            (self._as_when_alone(), self.spare | self._replaced),
            (self._changed_by_showing(), self.spare),
            (self._short_word_when_alone(), self.spare & self._replaced),
        ):
            if (phrase := self._phrase(places, confirmed)) and (whole := self._whole(phrase)):
                yield whole

    def _as_when_alone(self) -> list[int]:
        # Given one word, some models invent a sentence.
        if len(_content(self.alone.words)) > self.most_words + 1:
            return []
        alone = counted(self.alone.words)
        words = enumerate(self.draft.words)
        return [place for place, word in words if _is_content(word) and alone[word.lower()]]

    def _changed_by_showing(self) -> list[int]:
        """Nothing if more than the term changes."""
        draft, showing = self.draft, self.showing
        edits = [
            edit
            for edit in draft.edits_to(showing)
            if _content(draft.at(edit.old)) or _content(showing.at(edit.new))
        ]
        if len(edits) != 1 or len(edits[0].old) > self.most_words + _WORDS_AROUND_TERM:
            return []
        old, new = edits[0]
        places = [place for place in old if _is_content(draft.words[place])]
        # A word that gives way to more than the term said more: "afebril" is "sin fiebre".
        beside_term = counted(showing.at(new)) - counted(self.target.words)
        substitute = 0 if beside_term.total() < len(new) else min(len(places), self.most_words)
        return places if beside_term.total() - substitute <= len(old) - len(places) else []

    def _short_word_when_alone(self) -> list[int]:
        """For a translation, such as "tos" or "el pan", that is as short as an article."""
        words = [word for word in self.alone.words if word[0].isalnum()]
        if not words or _content(words):
            return []
        return [place for place, word in enumerate(self.draft.words) if word == words[-1]]

    def _phrase(self, places: list[int], confirmed: Counter[str]) -> range | None:
        """From the first of `places` to the last, if only short words lie between."""
        if not 0 < len(places) <= self.most_words:
            return None
        phrase = range(places[0], places[-1] + 1)
        words = self.draft.at(phrase)
        if not all(is_short(self.draft.words[place]) for place in phrase if place not in places):
            return None
        return None if any(map(_has_digit, words)) or counted(words) - confirmed else phrase

    def _whole(self, phrase: range) -> range | None:
        """With the neighbours that belong to the term too: half of "Rh positive" must not stay."""
        words = [word.lower() for word in self.draft.words]
        target = [word.lower() for word in self.target.words]
        start, stop = phrase.start, phrase.stop
        # The model may have the term's first or last words already.
        for size in range(1, len(target)):
            if words[: phrase.start][-size:] == target[:size] and self.spare[target[0]]:
                start = phrase.start - size
            if words[phrase.stop :][:size] == target[-size:] and self.spare[target[-1]]:
                stop = phrase.stop + size
        while self._goes_with_term(start - 1):
            start -= 1
        while self._goes_with_term(stop):
            stop += 1

        further = Counter(words[start : phrase.start] + words[phrase.stop : stop]) - Counter(target)
        is_too_long = further and stop - start > self.most_words
        if is_too_long or further - self._replaced or any(map(_has_digit, further)):
            return None
        return range(start, stop)

    def _goes_with_term(self, place: int) -> bool:
        word = self.draft.word(place)
        if word is None or not self.spare[word.lower()]:
            return False
        return _is_content(word) or word in _SIGNS


def is_short(word: str) -> bool:
    return len(word) <= _SHORT_WORD and word.isalpha() and word.islower()


def counted(words: list[str]) -> Counter[str]:
    return Counter(word.lower() for word in words)


def _is_content(word: str) -> bool:
    return word[0].isalnum() and not is_short(word)


def _content(words: list[str]) -> list[str]:
    return list(filter(_is_content, words))


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))
