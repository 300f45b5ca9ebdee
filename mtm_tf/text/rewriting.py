"""Rewriting text by rules that Python and TensorFlow both run, so that logic is written once.

A rule's pattern keeps to what RE2 and the `regex` package read alike. In rules, the signs in
`_MARKS` stand for control characters, which are free to serve as marks: normalised text has none.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

import regex

_MARKS = str.maketrans("«»‹›⟦⟧¦§⟨⟩", "\x03\x04\x05\x06\x07\x08\x0e\x0f\x10\x11")


def marks(text: str) -> str:
    """With control characters in place of the signs that stand for them."""
    return text.translate(_MARKS)


class Replace(NamedTuple):
    pattern: str
    replacement: str
    only_if: str = ""  # a pattern that the text must hold somewhere


class LookUp(NamedTuple):
    """Replaces each `§key§` by its entry, or else its lower case's, or else by nothing."""

    entries: Mapping[str, str]


class LowerCase(NamedTuple):
    pass


type Rule = Replace | LookUp | LowerCase


class Rewriter:
    """Runs rules in Python. `graph_rewriting.rewrite` runs the same `rules` in TensorFlow."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = list(map(_with_marks, rules))

    def __call__(self, text: str) -> str:
        for rule in self.rules:
            match rule:
                case Replace(pattern, replacement, only_if):
                    if not only_if or _compiled(only_if).search(text):
                        text = _compiled(pattern).sub(replacement, text)
                case LookUp(entries):
                    parts = text.split(marks("§"))
                    parts[1::2] = (
                        entries.get(k) or entries.get(k.lower(), "") for k in parts[1::2]
                    )
                    text = "".join(parts)
                case LowerCase():
                    text = text.lower()
        return text


def any_of(forms: Iterable[str]) -> str:
    """A pattern for the longest of `forms` that is there.

    They share their beginnings, so that Python need not try each in turn.
    """
    rests: dict[str, list[str]] = {}
    for form in sorted(set(forms)):
        rests.setdefault(form[:1], []).append(form[1:])
    may_end = rests.pop("", None) is not None
    branches = [
        regex.sub(r"[][(){}?*+|^$\\.]", r"\\\g<0>", c) + any_of(r) for c, r in rests.items()
    ]
    if not branches or (len(branches) == 1 and not may_end):
        return "".join(branches)
    return f"(?:{'|'.join(branches)}){'?' * may_end}"


@cache
def _compiled(pattern: str) -> regex.Pattern:
    return regex.compile(pattern)


def _with_marks(rule: Rule) -> Rule:
    if isinstance(rule, LookUp):
        return LookUp({marks(key): marks(entry) for key, entry in rule.entries.items()})
    return Replace(*map(marks, rule)) if isinstance(rule, Replace) else rule
