"""What a translation has lost, gained or changed."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import regex

from mtm_tf.checks import spans
from mtm_tf.checks.glossary import Glossary
from mtm_tf.checks.quantities import quantities_of
from mtm_tf.languages import Languages, rules_of
from mtm_tf.text.spans import INVISIBLE, spans_in


class Problem(NamedTuple):
    kind: str
    words: list[str]


@dataclass(frozen=True)
class Problems:
    """A line's problems. It is true if there are any, and gives each as a `Problem`."""

    found: tuple[Problem, ...] = ()

    def __iter__(self) -> Iterator[Problem]:
        return iter(self.found)

    def __len__(self) -> int:
        return len(self.found)

    def and_also(self, problem: Problem) -> Problems:
        return Problems((*self.found, problem))

    def words_of(self, kind: str) -> list[str]:
        return [word for problem in self.found if problem.kind == kind for word in problem.words]

    @property
    def missing_numbers(self) -> list[str]:
        return self.words_of("missing_number")

    @property
    def extra_numbers(self) -> list[str]:
        return self.words_of("extra_number")

    @property
    def missing_terms(self) -> list[str]:
        return self.words_of("missing_term")

    @property
    def extra_terms(self) -> list[str]:
        return self.words_of("extra_term")

    def as_json(self) -> dict[str, Any]:
        lists = "missing_numbers", "extra_numbers", "missing_terms", "extra_terms"
        return {
            "needs_review": bool(self),
            "problems": [problem._asdict() for problem in self],
            **{name: getattr(self, name) for name in lists},
        }


def find_problems(
    source: str,
    translation: str,
    languages: Languages | None,
    glossary: Glossary | None = None,
) -> Problems:
    source, translation = map(_plain, (source, translation))
    numbers = quantities_of(languages).compare(source, translation)
    given, made = spans_in(source), spans_in(translation)
    missing_terms = glossary.missing(source, translation) if glossary else []
    words = {
        "missing_number": numbers.missing,
        "extra_number": numbers.extra,
        "ambiguous_number": numbers.ambiguous,
        "missing_term": [term.targets[0] for term in missing_terms],
        "extra_term": glossary.unexpected(source, translation) if glossary else [],
        "missing_span": spans.beyond(given, made),
        "extra_span": spans.beyond(made, given),
        "misplaced_tag": spans.beyond(spans.out_of_order(made), spans.out_of_order(given)),
        "empty": [source] if source.strip() and not translation.strip() else [],
    }
    return Problems(tuple(Problem(kind, each) for kind, each in words.items() if each))


def placed_by_rule(source: str, languages: Languages, kept_terms: Iterable[str]) -> Problem:
    """For a line where a rule, and not the model, placed something. It names the likely words."""
    source = _plain(source)
    quantities = quantities_of(languages).source.find(source)
    in_digits = [each.text for each in quantities if each.has_digits]
    terms = [term for term in kept_terms if term in source]
    return Problem("placed_by_rule", [*spans_in(source), *terms, *in_digits])


def checks_not_run(languages: Languages) -> list[str]:
    unknown = [code for code in languages if not rules_of(code).number_words]
    return [f"Numbers in words are not checked in {code}." for code in unknown]


def review_summary(verdicts: Iterable[bool], languages: Languages) -> str:
    """From whether each line needs review."""
    listed = list(verdicts)
    lines = "line" if len(listed) == 1 else "lines"
    need = "needs" if sum(listed) == 1 else "need"
    return " ".join(
        [*checks_not_run(languages), f"{sum(listed):,} of {len(listed):,} {lines} {need} review."]
    )


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", regex.sub(INVISIBLE, "", text))
