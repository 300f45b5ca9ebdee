"""All that depends on a language. To add one, write a file here that defines `LANGUAGE`."""

import pkgutil
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from itertools import product
from typing import NamedTuple

from mtm_tf.languages.codes import bare_code, closeness
from mtm_tf.languages.rules import Language


class Languages(NamedTuple):
    """The codes of a direction of translation.

    They stay as the user spelled them, because runs and models are stored under that spelling.
    Compare them with `serves` and `find_among`, and look up rules with `rules_of`.
    """

    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"

    def reverse(self) -> Languages:
        return Languages(self.target, self.source)

    def serves(self, wanted: Languages) -> bool:
        """Whether a model or lexicon for these languages is one for `wanted`, in any spelling."""
        return wanted.find_among(self) == (0, 1)

    def find_among(self, codes: Sequence[str]) -> tuple[int, int] | None:
        """The positions of the source and the target. Of equally close codes, the first."""
        fits = (
            [(fit, i) for i, code in enumerate(codes) if (fit := closeness(code, wanted))]
            for wanted in self
        )
        ranked = [(-(a + b), i, j) for (a, i), (b, j) in product(*fits) if i != j]
        return min(ranked)[1:] if ranked else None


@cache
def rules_of(code: str) -> Language:
    """The rules in the language's file, or general ones if it has none.

    `code` may be any code or name. The rules' own `code` is the bare one: `es` for `ES-es`.
    """
    code = bare_code(code or "")
    for file in pkgutil.iter_modules(__path__):
        language = getattr(import_module(f"{__name__}.{file.name}"), "LANGUAGE", None)
        if language and language.code == code:
            return language
    return Language(code)
