"""All that depends on a language. To add one, write a file here that defines `LANGUAGE`."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import NamedTuple

from mtm_tf.languages.rules import Language


class Languages(NamedTuple):
    """The codes of a direction of translation."""

    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"

    def reverse(self) -> "Languages":
        return Languages(self.target, self.source)


@cache
def rules_of(code: str) -> Language:
    """The rules in the language's file, or general ones if it has none."""
    for file in pkgutil.iter_modules(__path__):
        language = getattr(import_module(f"{__name__}.{file.name}"), "LANGUAGE", None)
        if language and language.code == code:
            return language
    return Language(code)
