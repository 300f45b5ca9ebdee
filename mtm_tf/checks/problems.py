"""What a translation has lost or gained."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from mtm_tf.checks.glossary import Glossary
from mtm_tf.checks.quantities import quantities_of
from mtm_tf.languages import Languages


class Problems(NamedTuple):
    missing_numbers: list[str]
    extra_numbers: list[str]
    missing_terms: list[str]
    extra_terms: list[str]


def find_problems(
    source: str, translation: str, languages: Languages | None, glossary: Glossary | None = None
) -> Problems:
    source, translation = (unicodedata.normalize("NFC", text) for text in (source, translation))
    quantities = quantities_of(languages)
    given, made = quantities.find(source), quantities.find(translation)
    missing = glossary.missing(source, translation) if glossary else []
    extra = glossary.unexpected(source, translation) if glossary else []
    return Problems(
        _beyond(given, made, quantities.key),
        _beyond(made, given, quantities.key),
        [t.targets[0] for t in missing],
        extra,
    )


def _beyond(these: list[str], those: list[str], key: Callable[[str], str]) -> list[str]:
    """Each of `these` for which no equal is left among `those`."""
    left, unmatched = Counter(map(key, those)), []
    for quantity in these:
        left[key(quantity)] -= 1
        if left[key(quantity)] < 0:
            unmatched.append(quantity)
    return unmatched
