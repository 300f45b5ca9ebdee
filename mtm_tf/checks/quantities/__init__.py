"""Numbers, doses, dates, times and codes, compared by value.

`finding` marks them in a text, `reading` turns each into facts, and `matching` compares the facts
of two texts. They are rules, which TensorFlow runs in the graph and Python runs outside it.
"""

from collections import Counter
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import regex

from mtm_tf.checks.quantities.conventions import conventions_of
from mtm_tf.checks.quantities.finding import AS_WRITTEN, finding_rules
from mtm_tf.checks.quantities.matching import Facts, unanswered
from mtm_tf.checks.quantities.reading import AMBIGUOUS, reading_rules
from mtm_tf.checks.quantities.writing import writing_rules
from mtm_tf.languages import Languages
from mtm_tf.text.rewriting import Replace, Rewriter, marks
from mtm_tf.text.spans import PLACEHOLDER, TAG

as_written = Rewriter([AS_WRITTEN])
_NO_QUANTITY = f"{TAG}|{PLACEHOLDER}|https?://[!-~]*[-/\\w]"
_QUANTITY = regex.compile(marks("«([^»]*)»"))


class Quantity(NamedTuple):
    text: str  # as it is written
    facts: tuple[str, ...]

    @property
    def has_digits(self) -> bool:
        return bool(regex.search(r"\pN", self.text))


class Differences(NamedTuple):
    """Quantities as they are written."""

    missing: list[str]
    extra: list[str]
    ambiguous: list[str]


class Reader:
    """Reads the quantities of one language."""

    def __init__(self, code: str, strict: bool) -> None:
        self.conventions = conventions_of(code)
        # The digits of a link or a tag are no quantity.
        self.clearing = Rewriter([Replace(r"[\p{Cc}\p{Z}]", " "), Replace(_NO_QUANTITY, " ")])
        self.finding = Rewriter(finding_rules(self.conventions, strict))
        self.reading = Rewriter(reading_rules(self.conventions))
        self._read = lru_cache(10_000)(self._read_one)

    def find(self, text: str) -> list[Quantity]:
        quantities = map(self._read, _QUANTITY.findall(self.marked(text)))
        return [quantity for quantity in quantities if quantity.facts]

    def marked(self, text: str) -> str:
        return self.finding(self.clearing(text))

    def _read_one(self, marked: str) -> Quantity:
        return Quantity(as_written(marked), tuple(self.reading(marked).split()))


class Quantities:
    """The quantities of a direction of translation."""

    def __init__(self, languages: Languages | None) -> None:
        codes = languages or ("", "")
        # A word can be missed only where the other language's words for it are known.
        self.reads_words = all(conventions_of(code).language.number_words for code in codes)
        self.source, self.target = (Reader(code, self.reads_words) for code in codes)

    @cached_property
    def writing(self) -> Rewriter:
        """From a marked quantity of the source to how the target language writes it."""
        return Rewriter(writing_rules(self.source.conventions, self.target.conventions))

    @cached_property
    def dropping_endings(self) -> Rewriter:
        """The case ending of 2013ko or 10 mm-ra goes, but not the last letter of pT1a."""
        language = self.source.conventions.language
        ends = r"(«\PL[^»]*»)\.?", "(»)-"
        rules = [Replace(f"{end}‹{language.ending}›", r"\1") for end in ends]
        return Rewriter(rules if language.inflects_numbers else [])

    def compare(self, source: str, translation: str) -> Differences:
        given, made = self.source.find(source), self.target.find(translation)
        faulty = _faulty(given, made)
        missing = [each.text for index, each in enumerate(given) if index in faulty]
        extra = [each.text for index, each in enumerate(made, len(given)) if index in faulty]
        return Differences(missing, extra, self._ambiguous(given, made))

    def remove(self, text: str) -> str:
        """A text of the target language, without its quantities in digits."""
        in_digits = marks("«[^»⟨]*⟨[^»]*»(?:‹[^›]*›)?")
        return regex.sub(
            marks("[«»]"), "", as_written(regex.sub(in_digits, " ", self.target.marked(text)))
        )

    def _ambiguous(self, given: list[Quantity], made: list[Quantity]) -> list[str]:
        """A copy is as clear as its source, where both languages read it alike."""
        source, target = self.source.conventions, self.target.conventions
        copied = {each.text for each in given} & {each.text for each in made}
        found = (each.text for each in (*given, *made) if AMBIGUOUS in each.facts)
        return [
            text
            for text in dict.fromkeys(found)
            if text not in copied or not source.reads_like(target, text)
        ]


quantities_of = cache(Quantities)


def _faulty(given: list[Quantity], made: list[Quantity]) -> set[int]:
    """Indices into the two lists, joined."""
    rows = [
        (index, fact[0], fact[1:], fact[1:].partition("=")[0], side)
        for index, (side, quantity) in enumerate(
            [*(("s", q) for q in given), *(("t", q) for q in made)]
        )
        for fact in quantity.facts
    ]
    if all(sign == "?" for _, sign, *_ in rows):
        return set()
    owners, *columns = np.array(rows, object).T
    facts = Facts(*columns)
    is_fault, surplus = unanswered(facts, _count)
    # Of two alike where one is missing, one is named: one that has another fault, or the later.
    faults = Counter(owners[is_fault])
    named: Counter[str] = Counter()
    faulty = set()
    for row in sorted(np.flatnonzero(is_fault), key=lambda row: (-faults[owners[row]], -row)):
        named[label := facts.side[row] + facts.key[row]] += 1
        if named[label] <= surplus[row]:
            faulty.add(owners[row])
    return faulty


def _count(flags: Any, labels: Any) -> np.ndarray:
    counts = Counter(labels[flags])
    return np.array([counts[label] for label in labels])
