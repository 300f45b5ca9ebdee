"""Numbers, doses, dates and codes, each with its unit.

They are defined by rewrite rules, which TensorFlow runs in the graph and Python runs outside it.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import TypeVar

import regex

from mtm_tf.languages import Languages, rules_of

Text = TypeVar("Text")
Rule = tuple[str, str]

# Control characters are free to serve as marks: text has none by the time that it is marked.
OPEN, CLOSE = "\x03", "\x04"
_UNIT_OPEN, _UNIT_CLOSE, _MINUS, _PERCENT = "\x05", "\x06", "\x07", "\x08"

_SYMBOL = (
    r"(?i:mm ?hg|[mµμu]?mol|meq|k?cal|mcg|[kmµμunp]g|[dcmµμuf]l|cc|[kcmµμn]m|[°º] ?[cf]|db|gy|ppm)"
    r"|per ?cento?|por ciento|Prozent"
    r"|m?UI|m?IU|[gmlLU%°]"
)
_UNIT = rf"(?:{_SYMBOL})[23²³]?(?:/(?:{_SYMBOL}|min|h)[23²³]?)*"
_NUMBER = r"\pN+(?:[.,]\pN+)*"
# 96/55, 12:30 and 1-0-1 mean something else in another order. A range, 3-4, is two numbers.
_CHAIN = rf"{_NUMBER}(?:(?:-{_NUMBER}){{2,}}|(?:[/:]{_NUMBER})*)"
_BEFORE = rf"(?:[<>≤≥±] ?)?(?:% ?|{_PERCENT})?{_MINUS}?(?:\pL+(?:\pN+\pL+)*)?"
_QUANTITY = f"{_BEFORE}{_CHAIN}(?:{_UNIT_OPEN}[^{_UNIT_CLOSE}]*{_UNIT_CLOSE})?"

# For a lower-cased quantity. 1,82 equals 1.82, %88 equals 88 %, and a date may have its year first.
_CANONICAL = [
    (" ", ""),
    (",", "."),
    ("º", "°"),
    ("(?:mc|μ|u)(g|l|mol)", r"µ\1"),
    ("iu", "ui"),
    ("percento?|porciento|prozent", "%"),
    ("^([<>≤≥±]?)%(.*)", r"\1\2%"),
    (r"^([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})$", r"\3/\2/\1"),
]


class Quantities:
    def __init__(self, languages: Languages | None) -> None:
        source, target = map(rules_of, languages or ("", ""))
        # Units of time are words, so they count only where both languages know them.
        times = [name for name in target.time_units if name in source.time_units]
        words = [f"{source.time_units[t].pattern}|{target.time_units[t].pattern}" for t in times]
        self.marking: list[Rule] = [
            # In SatO2 %87 the sign belongs to the second number.
            (r" %(\pN)", rf" {_PERCENT}\1"),
            (
                rf"(\pN)( ?(?:{'|'.join([_UNIT, *words])}))(\PL|$)",
                rf"\1{_UNIT_OPEN}\2{_UNIT_CLOSE}\3",
            ),
            (r"(^|[ (=])-(\pN)", rf"\1{_MINUS}\2"),
            (f"({_QUANTITY})", rf"{OPEN}\1{CLOSE}"),
            (f"[{_UNIT_OPEN}{_UNIT_CLOSE}]", ""),
            (_MINUS, "-"),
            (_PERCENT, "%"),
        ]
        # For marked text: how a quantity is written in the target language if no model writes it.
        self.translating: list[Rule] = []
        self.canonical: list[Rule] = []
        for time, word in zip(times, words, strict=True):
            _, one, many = target.time_units[time]
            self.translating += [(rf"(\pN) ?(?:{word}){CLOSE}", rf"\1 {many}{CLOSE}")]
            self.translating += [(f"{OPEN}1 {many}{CLOSE}", f"{OPEN}1 {one}{CLOSE}")]
            self.canonical += [(rf"(\pN) ?(?:{word})$", rf"\1{many}")]
        self.canonical += _CANONICAL
        if source.inflects_numbers:
            # The case ending of 2013ko or 10 mm-ra goes, but not the last letter of pT1a.
            for end in rf"({OPEN}\PL[^{CLOSE}]*{CLOSE})\.?", f"({CLOSE})-":
                self.translating += [(rf"{end}{source.ending}(\PL|$)", r"\1\2")]

    def find(self, text: str) -> list[str]:
        """As they are written."""
        return regex.findall(f"{OPEN}(.*?){CLOSE}", self._marked(text))

    def key(self, quantity: str) -> str:
        return rewrite(quantity.lower(), self.canonical, _replace)

    def remove(self, text: str) -> str:
        return regex.sub(rf"{OPEN}.*?{CLOSE}\w*", " ", self._marked(text))

    def _marked(self, text: str) -> str:
        return rewrite(regex.sub(r"[\p{Cc}\p{Z}]", " ", text), self.marking, _replace)


quantities_of = cache(Quantities)


def rewrite(text: Text, rules: Iterable[Rule], replace: Callable[[Text, str, str], Text]) -> Text:
    for pattern, replacement in rules:
        text = replace(text, pattern, replacement)
    return text


def _replace(text: str, pattern: str, replacement: str) -> str:
    return regex.sub(pattern, replacement, text)
