"""What each word and symbol of a quantity means, in one language.

A meaning is a kind, a colon and a value: `unit:day`, `number:3`, `compare:<`. A kind that begins
with `loose` marks a word that often means something else, so it never raises an alarm by itself.
"""

# ruff: noqa: RUF002

from collections.abc import Iterator, Mapping
from typing import Any

import regex

from mtm_tf.checks.quantities import units
from mtm_tf.checks.quantities.conventions import Conventions
from mtm_tf.languages.rules import NumberWords

# Scripts without case are often written without spaces, so their words get no marks.
WORD, DIGITS = r"[\p{Lu}\p{Ll}][\p{Lu}\p{Ll}\pM]*", r"\pN+"

_SIGNS = {"<": "<|＜", ">": ">|＞", "≤": "≤|<=|=<|⩽", "≥": "≥|>=|⩾", "±": "±|+/-"}
_CLOCK = {"am": "a.m|a. m|AM", "pm": "p.m|p. m|pm|PM"}
_ROMAN = "", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"
# A common word in German and in Portuguese.
_NO_SYMBOLS = {"um"}
_HAVE_ENDINGS = "unit", "month", "loosenumber", "rate", "result"


def spelled(form: str) -> str:
    """As it stands in text whose words are in ‹› and whose digits are in ⟨⟩."""
    return regex.sub(DIGITS, r"⟨\g<0>⟩", regex.sub(WORD, r"‹\g<0>›", form))


def meanings(conventions: Conventions, strict: bool) -> dict[str, str]:
    """By spelled form. A form that lacks its last › is a stem, which an ending follows.

    Unless `strict`, every word is loose: the other language's words for it may be unknown.
    """
    language, words = conventions.language, conventions.language.number_words
    homonyms = set(words.homonyms.split("|")) if words else set()
    whole: dict[str, str] = {}
    stems: dict[str, str] = {}
    for form, meaning in [*_named_by_babel(conventions), *(_own_words(words) if words else [])]:
        form, kind = form.lower(), meaning.partition(":")[0]
        if kind in ("number", "unit", "month", "rate") and (form in homonyms or not strict):
            meaning = f"loose{meaning}"
        inflects = language.inflects_numbers and kind in ("number", "scale", "compareafter")
        for variant in {form, form.replace(" ", "-"), form.replace("-", " ")}:
            whole[spelled(variant)] = meaning
            if words and (kind in _HAVE_ENDINGS or inflects) and variant[-1].isalpha():
                # With an ending, a number is too often another word.
                inflected = regex.sub("^number", "loosenumber", meaning)
                stems |= dict.fromkeys(_stems(variant, kind, language.inflects_numbers), inflected)
    symbols = {spelled(form): meaning for form, meaning in _symbols() if form not in _NO_SYMBOLS}
    return stems | whole | symbols


def _stems(form: str, kind: str, inflects_numbers: bool) -> Iterator[str]:
    yield spelled(form)[:-1]
    if kind == "month" and inflects_numbers:
        # Babel's name has the article.
        yield spelled(form)[:-2]


def _named_by_babel(conventions: Conventions) -> Iterator[tuple[str, str]]:
    for width, kind in ("abbreviated", "loosemonth"), ("wide", "month"):
        for number, name in conventions.month_names(width):
            if not regex.search(DIGITS, name):
                yield name.rstrip("."), f"{kind}:{number}"
    for unit in units.NAMED_BY_BABEL:
        # Short names in Latin letters are symbols already, or too like other words.
        short = [name for name in conventions.unit_names(unit, "short") if not name.isascii()]
        for name in filter(None, [*short, *conventions.unit_names(unit)]):
            yield name, f"unit:{unit}"


def _own_words(words: NumberWords) -> Iterator[tuple[str, str]]:
    kinds: dict[str, Mapping[Any, str]] = {
        "loosenumber": words.loose_numbers,
        "number": words.cardinals,
        "scale": words.scales,
        "unit": words.units,
        "per": {"": words.per},
        "rate": words.rates,
        "compare": words.comparators,
        "compareafter": words.comparators_after,
        "result": words.results,
        "clock": words.clock,
        "period": words.day_periods,
        "periodbefore": words.day_periods_before,
    }
    for kind, forms in kinds.items():
        yield from _listed(kind, forms)


def _symbols() -> Iterator[tuple[str, str]]:
    for form, meaning in _listed("symbol", units.SYMBOLS):
        for micro in units.MICRO:
            yield form.replace("µ", micro), meaning
    yield from _listed("loosesymbol", units.LOOSE_SYMBOLS)
    yield from _listed("sign", _SIGNS)
    yield from _listed("clock", _CLOCK)
    for number in range(1, 30):
        for stage in "", "a", "b", "c":
            numeral = "X" * (number // 10) + _ROMAN[number % 10]
            # Not Via or Xa.
            if not stage or 1 < number < 5:
                yield from (
                    (numeral + end, f"roman:{number}{stage}") for end in (stage, stage.upper())
                )


def _listed(kind: str, forms: Mapping[Any, str]) -> Iterator[tuple[str, str]]:
    for value, listed in forms.items():
        yield from ((form, f"{kind}:{value}") for form in listed.split("|") if form)
