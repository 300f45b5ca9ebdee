"""Sentence templates whose slots may name a grammatical case: `{x} {y:inessive} gertatzen da.`"""

from collections.abc import Callable
from dataclasses import dataclass

from mtm_tf.augment import basque

# A language with cases needs a function from a term and a case to the inflected term.
_INFLECTORS: dict[str, Callable[[str, str], str]] = {"eu": basque.inflect}


@dataclass(frozen=True)
class _Slot:
    term: str
    language: str

    def __format__(self, case: str) -> str:
        return _INFLECTORS[self.language](self.term, case) if case else self.term


def fill(template: str, language: str, **terms: str) -> str:
    sentence = template.format(**{name: _Slot(term, language) for name, term in terms.items()})
    # A term such as pH or mRNA keeps its case.
    return sentence[0].upper() + sentence[1:] if sentence.split()[0].islower() else sentence
