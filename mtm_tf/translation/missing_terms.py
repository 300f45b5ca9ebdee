"""Putting a glossary's term into a translation that lacks it, in place of the model's own words.

The model's words for the term are found by translating the source again in several ways. Those that
remain when the term is taken out of the source belong to the rest of the sentence, and must stay.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from mtm_tf.checks.glossary import Glossary, Term
from mtm_tf.formats.lines import tidy
from mtm_tf.translation.edits import Edit, Wording, capitalised, opens_with_capital

# Up to this length a word is taken for an article, a preposition or the like.
_SHORT_WORD = 3
# A preposition and an article may change with a term.
_WORDS_AROUND_TERM = 2
# Shorter words that differ in their last letter are seldom forms of one word.
_SHORTEST_INFLECTED = 6
_SIGNS = {"+", "-"}


class Probe(NamedTuple):
    """A text to translate, and a phrase for the search to favour."""

    source: str
    favoured: str = ""


class Probes(NamedTuple):
    without: Probe  # the source without the term
    alone: Probe  # the term by itself
    showing: Probe  # the source with the term's translation in it, for the model to copy


Translated: TypeAlias = Mapping[Probe, str]


class Replacement(NamedTuple):
    places: range
    words: str

    def made_in(self, text: str) -> str:
        new = Wording(self.words)
        return Wording(text).edited([Edit(self.places, range(len(new.words)))], new)


class MissingTerm:
    def __init__(self, source: str, term: Term, glossary: Glossary) -> None:
        self._source, self._term, self._glossary = source, term, glossary
        self._written, self._target = source[term.start : term.end], term.targets[0]
        self._most_words = max(len(Wording(each).words) for each in (self._written, self._target))
        self.probes = Probes(
            without=Probe(self._source_with("")),
            alone=Probe(self._written),
            showing=Probe(self._source_with(self._target), self._target),
        )

    def replacements(self, draft: Wording, translated: Translated) -> Iterator[Replacement]:
        """The ways to give `draft` the term and change nothing else, the surest first."""
        for each in self._possible(draft, translated):
            if self._only_gains_term(draft.text, each.made_in(draft.text)):
                yield each

    def _possible(self, draft: Wording, translated: Translated) -> Iterator[Replacement]:
        for places in self._copies(draft):
            yield Replacement(places, self._target)
        if self._has_other_form(draft):
            return
        without, alone, showing = (Wording(translated[probe]) for probe in self.probes)
        spare = _counted(draft.words) - _counted(without.words)
        replaced = _counted(draft.words) - _counted(showing.words)
        # A model may fill a gap with the very word that it has for the term, or garble a sentence
        # that has a gap. So each way to find its words needs a second to agree.
        for own in (
            self._own_words(draft, self._as_when_alone(draft, alone), spare | replaced),
            self._own_words(draft, self._only_difference(draft, showing), spare),
            self._own_words(draft, _places_of_short_word(draft, alone), spare & replaced),
        ):
            if own and (own := self._whole(own, draft, spare, replaced)):
                yield from self._inflected(own, draft, showing, alone)
                yield Replacement(own, self._target)
        # The model left the term out, or has a single word just where it belongs.
        for edit, term, form in self._shown_terms(draft, showing):
            if edit.new == term and len(edit.old) <= 1 and spare == _counted(draft.at(edit.old)):
                yield Replacement(edit.old, form)

    def _copies(self, draft: Wording) -> Iterator[range]:
        """Where the model left the term untranslated, as it does with an unknown acronym."""
        for start, end, targets in self._glossary.find(draft.text):
            is_copy = self._written.casefold().startswith(draft.text[start:end].casefold())
            if is_copy and set(targets) == set(self._term.targets):
                yield draft.places_within(start, end)

    def _has_other_form(self, draft: Wording) -> bool:
        """Such as izquierdo for izquierda, where the glossary's form would break the agreement."""
        stem = self._target.lower()[:-1]
        return len(self._target) >= _SHORTEST_INFLECTED and any(
            word.lower().startswith(stem) and 0 < len(word) - len(stem) <= 2
            for word in draft.words
            if word.lower() != self._target.lower()
        )

    def _as_when_alone(self, draft: Wording, alone: Wording) -> list[int]:
        # Given one word, some models invent a sentence.
        if len(_content(alone.words)) > self._most_words + 1:
            return []
        words = _counted(alone.words)
        return [
            i for i, word in enumerate(draft.words) if _is_content(word) and words[word.lower()]
        ]

    def _only_difference(self, draft: Wording, showing: Wording) -> list[int]:
        """The words that go when the model is shown the term, unless more than that changes."""
        edits = [
            edit
            for edit in draft.edits_to(showing)
            if _content(draft.at(edit.old)) or _content(showing.at(edit.new))
        ]
        if len(edits) != 1 or max(map(len, edits[0])) > self._most_words + _WORDS_AROUND_TERM:
            return []
        return [index for index in edits[0].old if _is_content(draft.words[index])]

    def _inflected(
        self, own: range, draft: Wording, showing: Wording, alone: Wording
    ) -> Iterator[Replacement]:
        """The term with the ending and the article that the model gave it when shown it."""
        for edit, term, form in self._shown_terms(draft, showing):
            if own.start - 1 in edit.old and term.start - 1 in edit.new:
                before, instead = draft.words[own.start - 1], showing.words[term.start - 1]
                # An article comes with the term by itself too. A word such as "sin" does not.
                if _is_short(before) and _is_short(instead) and before in alone.words:
                    yield Replacement(range(own.start - 1, own.stop), f"{instead} {form}")
            if own.start in edit.old:
                yield Replacement(own, form)

    def _shown_terms(self, draft: Wording, showing: Wording) -> Iterator[tuple[Edit, range, str]]:
        """Each place of the term in `showing`, after the edit that brings it, and its form."""
        for start, end in self._glossary.places(self._term, showing.text):
            term = showing.places_within(start, end)
            for edit in draft.edits_to(showing):
                if term.start in edit.new:
                    yield edit, term, self._spelled_as_target(showing.text[start:end])

    def _own_words(self, draft: Wording, places: list[int], spare: Counter[str]) -> range | None:
        """From the first of `places` to the last, if all those words are `spare`."""
        if not 0 < len(places) <= self._most_words:
            return None
        own = range(places[0], places[-1] + 1)
        words = draft.at(own)
        between = [draft.words[index] for index in own if index not in places]
        if (
            any(map(_has_digit, words))
            or not all(map(_is_short, between))
            or _counted(words) - spare
        ):
            return None
        return own

    def _whole(
        self, own: range, draft: Wording, spare: Counter[str], replaced: Counter[str]
    ) -> range | None:
        """With the neighbours that belong to the term too: half of "Rh positive" must not stay."""
        words = [word.lower() for word in draft.words]
        target = [word.lower() for word in Wording(self._target).words]
        start, stop = own.start, own.stop
        # The model may have the term's first or last words already.
        for size in range(1, len(target)):
            if words[: own.start][-size:] == target[:size] and spare[target[0]]:
                start = own.start - size
            if words[own.stop :][:size] == target[-size:] and spare[target[-1]]:
                stop = own.stop + size

        def belongs(place: int) -> bool:
            if not 0 <= place < len(words) or not spare[words[place]]:
                return False
            return _is_content(draft.words[place]) or words[place] in _SIGNS

        while belongs(start - 1):
            start -= 1
        while belongs(stop):
            stop += 1
        further = Counter(words[start : own.start] + words[own.stop : stop]) - Counter(target)
        is_too_long = further and stop - start > self._most_words
        if is_too_long or further - replaced or any(map(_has_digit, further)):
            return None
        return range(start, stop)

    def _spelled_as_target(self, form: str) -> str:
        """With the glossary's capitals, and the ending that the model gave it."""
        if form.lower().startswith(self._target.lower()):
            return self._target + form[len(self._target) :]
        return self._target

    def _only_gains_term(self, before: str, after: str) -> bool:
        glossary, source, term = self._glossary, self._source, self._term
        return (
            len(glossary.places(term, after)) == len(glossary.places(term, before)) + 1
            and set(glossary.missing(source, after)) <= set(glossary.missing(source, before))
            and len(glossary.unexpected(source, after)) <= len(glossary.unexpected(source, before))
        )

    def _source_with(self, replacement: str) -> str:
        before, after = self._source[: self._term.start], self._source[self._term.end :]
        text = tidy(before + replacement + after)
        return capitalised(text) if opens_with_capital(self._source) else text


def with_terms(text: str, terms: Iterable[MissingTerm], translated: Translated) -> str:
    """`text` with those of the terms that have a clear place in it."""
    draft = Wording(text)
    chosen: list[Replacement] = []
    for term in terms:
        for replacement in term.replacements(draft, translated):
            if not any(_collide(replacement.places, other.places) for other in chosen):
                chosen.append(replacement)
                break
    # From the right, so that the other places stay as they are.
    for replacement in sorted(chosen, key=lambda each: each.places.start, reverse=True):
        text = replacement.made_in(text)
    return text


def _collide(these: range, those: range) -> bool:
    return these.start == those.start or (these.start < those.stop and those.start < these.stop)


def _places_of_short_word(draft: Wording, alone: Wording) -> list[int]:
    """For a term whose translation, such as "tos" or "el pan", is as short as an article."""
    words = [word for word in alone.words if word[0].isalnum()]
    if not words or _content(words):
        return []
    return [index for index, word in enumerate(draft.words) if word == words[-1]]


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


def _is_short(word: str) -> bool:
    return len(word) <= _SHORT_WORD and word.isalpha() and word.islower()


def _is_content(word: str) -> bool:
    return word[0].isalnum() and not _is_short(word)


def _content(words: list[str]) -> set[str]:
    return {word.lower() for word in words if _is_content(word)}


def _counted(words: list[str]) -> Counter[str]:
    return Counter(word.lower() for word in words)
