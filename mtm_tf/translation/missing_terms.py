"""Putting a glossary's term into a translation that lacks it, in place of the model's own words."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from mtm_tf.checks.glossary import Glossary, Term
from mtm_tf.formats.lines import tidy
from mtm_tf.translation.edits import Edit, Wording, capitalised, opens_with_capital
from mtm_tf.translation.own_words import OwnWords, counted, is_short

# Shorter words that differ in their last letter are seldom forms of one word.
_SHORTEST_INFLECTED = 6


class Probe(NamedTuple):
    """A text to translate, and a phrase for the search to favour."""

    source: str
    favoured: str = ""


class Probes(NamedTuple):
    without: Probe  # the source without the term
    alone: Probe  # the term by itself
    showing: Probe  # the source with the term's translation in it, for the model to copy


type Translated = Mapping[Probe, str]


class Replacement(NamedTuple):
    places: range
    words: str

    def made_in(self, text: str) -> str:
        new = Wording(self.words)
        return Wording(text).edited([Edit(self.places, range(len(new.words)))], new)


class MissingTerm:
    def __init__(self, source: str, term: Term, glossary: Glossary) -> None:
        self._source, self.term, self._glossary = source, term, glossary
        self._written, self.target = source[term.start : term.end], term.targets[0]
        self.probes = Probes(
            without=Probe(self._source_with("")),
            alone=Probe(self._written),
            showing=Probe(self._source_with(self.target), self.target),
        )

    def replacements(self, draft: Wording, translated: Translated) -> Iterator[Replacement]:
        """The ways to give `draft` the term and change nothing else, the surest first."""
        for each in self._possible(draft, translated):
            if self._only_gains_term(draft.text, each.made_in(draft.text)):
                yield each

    def _possible(self, draft: Wording, translated: Translated) -> Iterator[Replacement]:
        for places in self._copies(draft):
            yield Replacement(places, self.target)
        if self.has_other_form(draft):
            return
        without, alone, showing = (Wording(translated[probe]) for probe in self.probes)
        target = Wording(self.target)
        most_words = max(len(Wording(self._written).words), len(target.words))
        own_words = OwnWords(draft, without, alone, showing, target, most_words)
        for own in own_words.places():
            yield from self._inflected(own, draft, showing, alone)
            yield Replacement(own, self.target)
        # The model left the term out, or has a single word just where it belongs.
        for (old, new), term, form in self._shown_terms(draft, showing):
            if new == term and len(old) <= 1 and own_words.spare == counted(draft.at(old)):
                yield Replacement(old, form)

    def _copies(self, draft: Wording) -> Iterator[range]:
        """Where the model left the term untranslated, as it does with an unknown acronym."""
        for start, end, targets in self._glossary.find(draft.text):
            is_copy = self._written.casefold().startswith(draft.text[start:end].casefold())
            if is_copy and set(targets) == set(self.term.targets):
                yield draft.places_within(start, end)

    def has_other_form(self, draft: Wording) -> bool:
        """Such as izquierdo for izquierda, where the glossary's form would break the agreement."""
        stem = self.target.lower()[:-1]
        return len(self.target) >= _SHORTEST_INFLECTED and any(
            word.lower().startswith(stem) and 0 < len(word) - len(stem) <= 2
            for word in draft.words
            if word.lower() != self.target.lower()
        )

    def _inflected(
        self, own: range, draft: Wording, showing: Wording, alone: Wording
    ) -> Iterator[Replacement]:
        """The term with the ending and the article that the model gave it when shown it."""
        for edit, term, form in self._shown_terms(draft, showing):
            if own.start - 1 in edit.old and term.start - 1 in edit.new:
                before, instead = draft.words[own.start - 1], showing.words[term.start - 1]
                # An article comes with the term by itself too. A word such as "sin" does not.
                if is_short(before) and is_short(instead) and before in alone.words:
                    yield Replacement(range(own.start - 1, own.stop), f"{instead} {form}")
            if own.start in edit.old:
                yield Replacement(own, form)

    def _shown_terms(self, draft: Wording, showing: Wording) -> Iterator[tuple[Edit, range, str]]:
        """Each place of the term in `showing`, after the edit that brings it, and its form."""
        for start, end in self._glossary.places(self.term, showing.text):
            term = showing.places_within(start, end)
            for edit in draft.edits_to(showing):
                if term.start in edit.new:
                    yield edit, term, self._spelled_as_target(showing.text[start:end])

    def _spelled_as_target(self, form: str) -> str:
        """With the glossary's capitals, and the ending that the model gave it."""
        if form.lower().startswith(self.target.lower()):
            return self.target + form[len(self.target) :]
        return self.target

    def _only_gains_term(self, before: str, after: str) -> bool:
        glossary, source, term = self._glossary, self._source, self.term
        return (
            len(glossary.places(term, after)) == len(glossary.places(term, before)) + 1
            and set(glossary.missing(source, after)) <= set(glossary.missing(source, before))
            and len(glossary.unexpected(source, after)) <= len(glossary.unexpected(source, before))
        )

    def _source_with(self, replacement: str) -> str:
        before, after = self._source[: self.term.start], self._source[self.term.end :]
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
