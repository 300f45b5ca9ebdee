"""Which columns of a table, or fields of a record, hold the source and the target."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from mtm_tf.languages import Languages
from mtm_tf.languages.codes import bare_code, closeness, language_named

_SOURCE_WORDS = frozenset(
    {"source", "src", "original", "origen", "jatorrizkoa", "quelle", "ausgangstext"}
)
_TARGET_WORDS = frozenset(
    {"target", "tgt", "trg", "translation", "translated", "traducción", "traduccion", "destino"}
    | {"itzulpena", "übersetzung", "ziel", "zieltext", "traduction", "cible", "traduzione"}
)
# Alone, they head a source. Beside another word, as in `target text`, they add nothing.
_TEXT_WORDS = frozenset(
    {"term", "terms", "text", "word", "sentence", "segment", "phrase", "término", "termino"}
    | {"texto", "palabra", "frase", "terminoa", "hitza", "testua", "begriff", "terme", "termine"}
)
_WORD = re.compile(r"[^\W_]+")
_LONGEST_HEADING = 60


class Sides(NamedTuple):
    source: int
    target: int
    by_language: bool  # else only by role, which cannot show that a file is the other way round


class _Heading(NamedTuple):
    language: str | None = None
    role: str | None = None  # source, target or text


@lru_cache(maxsize=256)
def find_sides(cells: tuple[str, ...], languages: Languages) -> Sides | None:
    """`None` if the cells are no header for these languages."""
    headings = [_read_heading(cell, languages) for cell in cells]
    # A private code is known only by its spelling.
    codes = [
        cell.strip() if cell.strip().casefold() in map(str.casefold, languages) else each.language
        for cell, each in zip(cells, headings, strict=True)
    ]
    if found := languages.find_among([code or "" for code in codes]):
        return Sides(*found, by_language=True)

    def columns(*roles: str) -> list[int]:
        return [
            index
            for role in roles
            for index, heading in enumerate(headings)
            if heading.role == role and not codes[index]
        ]

    # One language and one role, as in `Term;Spanish`.
    named = [(index, code) for index, code in enumerate(codes) if code]
    if len(named) == 1 and len(others := columns("source", "target", "text")) == 1:
        ((index, code),) = named
        if closeness(code, languages.source):
            return Sides(index, others[0], by_language=True)
        if closeness(code, languages.target):
            return Sides(others[0], index, by_language=True)
    sources, targets = columns("source", "text"), columns("target")
    return Sides(sources[0], targets[0], by_language=False) if sources and targets else None


def other_languages(cells: Sequence[str], languages: Languages) -> list[str]:
    """The languages that a header names, for one that `find_sides` could not use."""
    headings = [_read_heading(cell, languages) for cell in cells]
    named = list(dict.fromkeys(each.language for each in headings if each.language))
    has_role = any(each.role and not each.language for each in headings)
    # A dictionary may well begin with `euskara;vasco`, or `sun;so`: words, and also rare codes.
    written = [cell for cell, each in zip(cells, headings, strict=True) if each.language]
    if any(len(cell) == 3 == len(bare_code(cell)) for cell in written):
        return []
    return named if len(named) > 1 or has_role else []


def _read_heading(cell: str, languages: Languages) -> _Heading:
    """Understands `es-ES`, `Spanish`, `Spanish (es)`, `text_es`, `Target (es)` and `Target`."""
    if len(cell) > _LONGEST_HEADING:
        return _Heading()
    if language := language_named(cell, languages):
        return _Heading(language)
    words = _WORD.findall(cell.casefold())
    role = None
    for name, known in ("text", _TEXT_WORDS), ("source", _SOURCE_WORDS), ("target", _TARGET_WORDS):
        if known.intersection(words):
            role, words = name, [word for word in words if word not in known]
    if not words:
        return _Heading(role=role)
    readings = (language_named(joint.join(words), languages) for joint in "- ")
    language = next(filter(None, readings), None)
    if language is None and len(words) > 1:
        # A name and then its code.
        name_code, code = (language_named(w, languages) for w in (words[0], "-".join(words[1:])))
        language = code if name_code and code and closeness(code, name_code) else None
    return _Heading(language, role) if language else _Heading()
