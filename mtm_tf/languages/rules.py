"""What a language's file may say. Every default is safe for a language that has no file."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

# A pattern and its replacement, which TensorFlow and Python read alike.
type Replacement = tuple[str, str]
# From sentences, a word for each of their words and a seed, to rough translations.
type RoughTranslator = Callable[[Iterable[str], Mapping[str, str], int], Iterator[str]]


@dataclass(frozen=True)
class NumberWords:
    """The words of quantities, beyond Babel's names of units and months.

    Each string lists forms in lower case, with `|` between them.
    """

    cardinals: Mapping[int, str]
    # They may stand for a number, but need not: articles, ordinals, "both", "twice", "half".
    loose_numbers: Mapping[Any, str]
    # By the power of ten. The first form is the one after 2.
    scales: Mapping[int, str]
    # By their names in `checks.quantities.units`.
    units: Mapping[str, str]
    per: str
    # Phrases such as "daily", by their unit.
    rates: Mapping[str, str]
    # Those of the above, and of the months, that are often other words too.
    homonyms: str
    # By their signs, <, >, ≤ and ≥, and - for "minus".
    comparators: Mapping[str, str] = field(default_factory=dict)
    comparators_after: Mapping[str, str] = field(default_factory=dict)
    # By + and -, for a test's result.
    results: Mapping[str, str] = field(default_factory=dict)
    # They follow a time of day: under "am" or "pm" if they say so for certain, else under "".
    clock: Mapping[str, str] = field(default_factory=dict)
    # By "am", "pm" and "night". They may also tell when a dose is taken.
    day_periods: Mapping[str, str] = field(default_factory=dict)
    day_periods_before: Mapping[str, str] = field(default_factory=dict)
    # Between two numbers that share a unit.
    range_links: str = ""
    # Between a scale and its unit, as in "millones de euros".
    unit_links: str = ""
    # Whether 03/04/2020 is written for both March and April, where no region is named.
    date_order_varies: bool = False


@dataclass(frozen=True)
class SentenceWords:
    """What tells whether a full stop ends a sentence. `|` parts the forms, which lack the stop."""

    # No sentence ends with one of these.
    titles: str = ""
    # After one of these, an initial or an ordinal, a sentence ends only before an opener.
    abbreviations: str = ""
    # A pattern for the numbers that a full stop makes ordinal.
    ordinal: str = ""
    # Words that have a capital only where they begin a sentence.
    openers: str = ""


def numbered(words: str, start: int = 0, step: int = 1) -> dict[int, str]:
    """`numbered("twenty thirty", 20, 10)` is `{20: "twenty", 30: "thirty"}`."""
    return {start + step * index: word for index, word in enumerate(words.split())}


def _no_other_stems(stem: str, ending: str) -> list[str]:
    return []


@dataclass(frozen=True)
class Language:
    """A language's rules. Its file in this folder holds them as `LANGUAGE`."""

    code: str
    # What may follow a stem. The default is a plural or an agreement in western Europe.
    ending: str = "(?:s|es|e|n|en|er)"
    # The other words that a stem may stand for before an ending.
    other_stems: Callable[[str, str], list[str]] = _no_other_stems
    # Whether a number or a unit takes those endings too.
    inflects_numbers: bool = False
    # The function that puts a term into each grammatical case, for templates.
    cases: Mapping[str, Callable[[str], str]] = field(default_factory=dict)
    # They undo the language's own spelling of borrowed words.
    borrowed_spellings: tuple[Replacement, ...] = ()
    sentence_words: SentenceWords = SentenceWords()
    # Without them, only digits, symbols and the names that Babel knows are read as quantities.
    number_words: NumberWords | None = None
    # Into this language, by the code of the language that they read.
    rough_translators: Mapping[str, RoughTranslator] = field(default_factory=dict)
