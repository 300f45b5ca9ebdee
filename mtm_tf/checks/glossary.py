"""A glossary: which of its terms a source has, and whether a translation has theirs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

from mtm_tf.checks.term_finder import Key, TermFinder, term_key
from mtm_tf.errors import MtmError
from mtm_tf.formats.dictionary import synonyms
from mtm_tf.formats.pairs import Pair, read_pairs
from mtm_tf.languages import Languages
from mtm_tf.messages import warn

_MOST_REPORTED = 10


class Term(NamedTuple):
    start: int
    end: int
    targets: tuple[str, ...]  # any will do; the first is the one put in


class _Entry(NamedTuple):
    number: int  # from 1
    source: str
    target: str
    target_key: Key


class Glossary:
    """Texts must have composed accents. Case and accents do not matter, except in an acronym.

    Either side of a pair may list synonyms, as in `gorako|okada`.
    """

    def __init__(self, pairs: Iterable[Pair], languages: Languages) -> None:
        self._entries: dict[Key, list[_Entry]] = defaultdict(list)
        self._sources: dict[Key, set[Key]] = defaultdict(set)
        for number, (sources, targets) in enumerate(pairs, 1):
            for source in synonyms(sources):
                for target in synonyms(targets):
                    self._add(_Entry(number, source, target, term_key(target)))
        self._in_source = TermFinder(self._entries, languages.source)
        self._in_target = TermFinder(self._sources, languages.target)

    @classmethod
    def read(cls, path: str | Path, languages: Languages) -> Self:
        glossary = cls(read_pairs(path, languages), languages)
        if not glossary._entries:
            raise MtmError(f"No entry in {path} has a term on both sides.")
        if groups := glossary.collapsed():
            listed = [" and ".join(map(str, group)) for group in groups[:_MOST_REPORTED]]
            if len(groups) > _MOST_REPORTED:
                listed.append(f"{len(groups) - _MOST_REPORTED} more such groups")
            warn(
                f"{path}: entries {'; '.join(listed)} differ only in case, accents or hyphens. "
                "They count as one term, and any of their translations passes."
            )
        return glossary

    def collapsed(self) -> list[list[int]]:
        """The numbers of entries that are spelled and translated differently, but match alike."""
        groups = []
        for entries in self._entries.values():
            translations = defaultdict(set)
            for entry in entries:
                translations[entry.source].add(entry.target_key)
            if len(set(map(frozenset, translations.values()))) > 1:
                groups.append(sorted({entry.number for entry in entries}))
        return groups

    def find(self, source: str) -> list[Term]:
        """From left to right, the longest terms that do not overlap."""
        return [
            Term(start, end, self._targets(key, source[start:end]))
            for start, end, key in self._in_source.longest(source)
        ]

    def missing(self, source: str, translation: str) -> list[Term]:
        """The source's terms for which the translation has no term."""
        present = {key for *_, key in self._in_target.all(translation)}
        return [
            Term(start, end, self._targets(key, source[start:end]))
            for start, end, key in self._in_source.longest(source)
            if present.isdisjoint(entry.target_key for entry in self._entries[key])
        ]

    def unexpected(self, source: str, translation: str) -> list[str]:
        """The target terms that the source has no term for, or has fewer times."""
        given = Counter(key for *_, key in self._in_source.all(source))
        made: Counter[Key] = Counter()
        extra = []
        for start, end, key in self._in_target.longest(translation):
            made[key] += 1
            if made[key] > sum(given[each] for each in self._sources[key]):
                extra.append(translation[start:end])
        return extra

    def places(self, term: Term, translation: str) -> list[tuple[int, int]]:
        """Where each of the term's translations starts and ends."""
        keys = set(map(term_key, term.targets))
        ends: dict[int, int] = {}
        for start, end, key in self._in_target.all(translation):
            if key in keys:
                ends.setdefault(start, end)
        return list(ends.items())

    def _add(self, entry: _Entry) -> None:
        if (key := term_key(entry.source)) and entry.target_key:
            self._entries[key].append(entry)
            self._sources[entry.target_key].add(key)

    def _targets(self, key: Key, written: str) -> tuple[str, ...]:
        """Those of an entry that is spelled as in the text come first."""

        def unlikeness(entry: _Entry) -> tuple[bool, bool]:
            same_letters = written.casefold().startswith(entry.source.casefold())
            return not written.startswith(entry.source), not same_letters

        entries = sorted(self._entries[key], key=unlikeness)
        return tuple(dict.fromkeys(entry.target for entry in entries))
