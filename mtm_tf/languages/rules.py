"""What a language's file may say. Every default is safe for a language that has no file."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

# A pattern and its replacement, which TensorFlow and Python read alike.
Replacement: TypeAlias = tuple[str, str]
# From sentences, a word for each of their words and a seed, to rough translations.
RoughTranslator: TypeAlias = Callable[[Iterable[str], Mapping[str, str], int], Iterator[str]]


class TimeUnit(NamedTuple):
    pattern: str  # every form that may follow a number
    singular: str
    plural: str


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
    # By their English names.
    time_units: Mapping[str, TimeUnit] = field(default_factory=dict)
    # Into this language, by the code of the language that they read.
    rough_translators: Mapping[str, RoughTranslator] = field(default_factory=dict)
