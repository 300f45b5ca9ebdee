"""Finding a glossary's terms, in any inflected form."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from mtm_tf.formats.dictionary import dictionary_pairs
from mtm_tf.formats.pairs import Pair
from mtm_tf.languages import Languages, rules_of
from mtm_tf.text.links import LINK

_WORD = re.compile(r"\w+")
# A shorter stem with an ending is too often another word.
_SHORTEST_STEM = 3

_Key = tuple[str, ...]


class Term(NamedTuple):
    start: int
    end: int
    targets: tuple[str, ...]  # any will do; the first is the one put in


class Glossary:
    """Texts must have composed accents. Case and accents do not matter, except in an acronym."""

    def __init__(self, pairs: Iterable[Pair], languages: Languages) -> None:
        targets: dict[_Key, dict[str, None]] = defaultdict(dict)
        sources: dict[_Key, set[_Key]] = defaultdict(set)
        for source, target in pairs:
            if _key(source) and _key(target):
                targets[_key(source)][target] = None
                sources[_key(target)].add(_key(source))
        self._targets = {key: tuple(each) for key, each in targets.items()}
        self._sources = sources
        self._in_source = _Finder(targets, languages.source)
        self._in_target = _Finder(sources, languages.target)

    @classmethod
    def read(cls, path: str | Path, languages: Languages) -> Self:
        return cls(dictionary_pairs([path], languages), languages)

    def find(self, source: str) -> list[Term]:
        """From left to right, the longest terms that do not overlap."""
        return [
            Term(start, end, self._targets[key])
            for start, end, key in self._in_source.longest(source)
        ]

    def missing(self, source: str, translation: str) -> list[Term]:
        present = {key for *_, key in self._in_target.all(translation)}
        return [term for term in self.find(source) if present.isdisjoint(map(_key, term.targets))]

    def unexpected(self, source: str, translation: str) -> list[str]:
        """The target terms for which the source has no term."""
        present = {key for *_, key in self._in_source.all(source)}
        found = self._in_target.longest(translation)
        return [translation[a:b] for a, b, key in found if present.isdisjoint(self._sources[key])]


class _Finder:
    def __init__(self, keys: Iterable[_Key], language: str) -> None:
        self._keys, self._language = set(keys), language
        self._beginnings = {key[:n] for key in self._keys for n in range(1, len(key) + 1)}

    def all(self, text: str) -> Iterator[tuple[int, int, _Key]]:
        """By their start, and among those the longest and least inflected first."""
        # A link is never translated. Dots hide it and keep the other words' places.
        text = re.sub(LINK, lambda link: "." * len(link[0]), text, flags=re.ASCII)
        words = list(_WORD.finditer(text))
        for first, opening in enumerate(words):
            paths: list[_Key] = [()]
            found: list[tuple[int, int, _Key]] = []
            for index in range(first, len(words)):
                word = words[index]
                # A term does not run on over a comma or a full stop.
                if index > first and text[words[index - 1].end() : word.start()].strip(" -'’/"):
                    break
                longer = (
                    (*path, stem) for path in paths for stem in _stems(word[0], self._language)
                )
                if not (paths := [path for path in longer if path in self._beginnings]):
                    break
                found[:0] = [(opening.start(), word.end(), p) for p in paths if p in self._keys]
            yield from found

    def longest(self, text: str) -> Iterator[tuple[int, int, _Key]]:
        position = 0
        for start, end, key in self.all(text):
            if start >= position:
                position = end
                yield start, end, key


def _fold(word: str) -> str:
    # A tilde makes another letter: año is not ano.
    return re.sub("[\u0300-\u0302]", "", unicodedata.normalize("NFD", word.casefold()))


def _key(term: str) -> _Key:
    return tuple(
        word if word.isupper() and len(word) < 6 else _fold(word) for word in _WORD.findall(term)
    )


@lru_cache(100_000)
def _stems(word: str, language: str) -> list[str]:
    """What the word may be a form of, itself first."""
    stems, rules = [], rules_of(language)
    for form in word, _fold(word):
        for cut in range(len(form), 0, -1):
            stem, rest = form[:cut], form[cut:]
            long_enough = cut >= _SHORTEST_STEM or stem.isupper()
            if not rest:
                stems.append(stem)
            elif long_enough and re.fullmatch(rules.ending, rest):
                stems += [stem, *rules.other_stems(stem, rest)]
    return list(dict.fromkeys(stems))
