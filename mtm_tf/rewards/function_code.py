"""Recognising a function by its name and code, so that an edited one is another classifier."""

import sys
from collections.abc import Callable, Iterator
from types import CodeType

from mtm_tf.files import fingerprint


def name_of(function: Callable) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{getattr(named, '__module__', 'builtins')}:{named.__qualname__}"


def is_known_by_name(function: Callable) -> bool:
    """Whether its own name leads to it, as that of a lambda, a closure or a method does not."""
    name = getattr(function, "__qualname__", "")
    found = sys.modules.get(getattr(function, "__module__", ""))
    for part in name.split("."):
        found = getattr(found, part, None)
    return function is found or function is getattr(function, "__globals__", {}).get(name)


def code_fingerprint(function: Callable) -> str:
    """What the function calls or loads is not seen."""
    code = getattr(function, "__code__", None)
    own, *nested = _parts(code) if code else [(None, [])]
    return fingerprint(name_of(function), *own, *nested)


def names_used(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from names_used(each)


def _parts(code: CodeType) -> Iterator[tuple[list, list]]:
    """Its instructions and constants, and then those of its comprehensions and inner functions."""
    constants = [each for each in code.co_consts if isinstance(each, str | float | int)]
    yield [code.co_code.hex(), code.co_names], constants
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _parts(each)
        elif isinstance(each, tuple | frozenset):
            yield [], sorted(map(repr, each)) if isinstance(each, frozenset) else [repr(each)]
