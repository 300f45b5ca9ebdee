"""How a language writes numbers and dates, from Babel's locale data."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import regex
from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol, get_group_symbol
from babel.units import format_unit

from mtm_tf.checks.quantities.units import NAMED_BY_BABEL
from mtm_tf.languages import rules_of
from mtm_tf.languages.codes import normalise
from mtm_tf.languages.rules import Language


@dataclass(frozen=True)
class Conventions:
    """Those of a language that Babel does not know are empty."""

    language: Language
    locale: Locale | None = None
    decimal: str = ""
    group: str = ""
    date_order: str = ""  # such as dmy
    percent_first: bool = False

    def reads_like(self, other: Conventions, spelling: str) -> bool:
        """Whether a number or a date means the same to readers of both languages."""
        if len(regex.findall(r"\pN+", spelling)) > 2:
            return self.date_order == other.date_order
        return self.decimal == other.decimal

    def unit_names(self, unit: str, length: Literal["long", "short"] = "long") -> list[str]:
        """The name after 1, after 2 and after 5."""
        if not self.locale:
            return []
        counted = (
            format_unit(n, NAMED_BY_BABEL[unit], length, locale=self.locale) for n in (1, 2, 5)
        )
        return [" ".join(regex.sub(r"\pN", "", text).split()) for text in counted]

    def month_names(self, width: str) -> list[tuple[int, str]]:
        contexts = self.locale.months.values() if self.locale else []
        return [(n, name) for context in contexts for n, name in context[width].items()]


@cache
def conventions_of(code: str) -> Conventions:
    language = rules_of(code)
    if not (locale := _locale(normalise(code)) or _locale(language.code)):
        return Conventions(language)
    order = "".join(
        dict.fromkeys(regex.findall("[dmy]", locale.date_formats["short"].pattern.lower()))
    )
    varies = language.number_words and language.number_words.date_order_varies
    return Conventions(
        language,
        locale,
        decimal=get_decimal_symbol(locale),
        group=get_group_symbol(locale),
        date_order="" if varies and not locale.territory else order,
        percent_first=locale.percent_formats[None].pattern.startswith("%"),
    )


def _locale(code: str) -> Locale | None:
    try:
        return Locale.parse(code.replace("-", "_"))
    except UnknownLocaleError, ValueError:
        return None
