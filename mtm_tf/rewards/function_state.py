"""Recognising a method, a closure, a partial or a callable object by the values that it holds.

A pickle's bytes would not do: they differ from one program to the next, and a lambda has none.
"""

import copyreg
import hashlib
import logging
import sys
import threading
import uuid
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from mtm_tf.messages import warn
from mtm_tf.rewards.function_code import code_fingerprint, is_known_by_name, name_of, names_used
from mtm_tf.rewards.predictions import Classifier

# These decide no answer.
_PLUMBING = type(threading.Lock()), type(threading.RLock()), logging.Logger
# scikit-learn's vectorizers keep an address in memory here, which differs in every program.
_ADDRESS = "_stop_words_id"

# By the `id` of a living object, and then by its settings.
_first_states: dict[int, dict[str, str]] = {}


def state_fingerprint(function: Callable) -> str:
    """Of the state in which this program first saw the function with its present settings.

    So one that counts or logs its calls stays the same classifier, and a refitted one does not.
    """
    state = _State(function)
    if state.unreadable:
        warn(
            f"{name_of(function)} holds a {state.unreadable} that cannot be inspected, so a later "
            "program can neither reuse its answers nor resume its run. To allow that, call it "
            "from a function at the top level of a module, and pass that function."
        )
    owner = function.__self__ if isinstance(function, MethodType) else function
    if id(owner) not in _first_states:
        try:
            weakref.finalize(owner, _first_states.pop, id(owner))
        except TypeError:
            # Without a weak reference, a later object with the same `id` would be taken for it.
            return state.whole.hexdigest()
        _first_states[id(owner)] = {}
    return _first_states[id(owner)].setdefault(state.settings.hexdigest(), state.whole.hexdigest())


class _State:
    """Hashes of all that a value holds: `whole`, and `settings`, which leaves out its tallies.

    Tallies are whole numbers, flags, and whatever is in a list, apart from arrays.
    """

    def __init__(self, value: Any) -> None:
        self.whole, self.settings = hashlib.sha256(), hashlib.sha256()
        self.unreadable: str | None = None
        # Holding each value keeps its `id` from being used again.
        self._seen: dict[int, tuple[int, Any]] = {}
        self._visit(value, in_list=False)

    def _visit(self, value: Any, in_list: bool) -> None:
        if value is None or isinstance(value, int):
            self._add(value, is_tally=True)
        elif isinstance(value, str | bytes | float):
            self._add(value, is_tally=in_list)
        elif id(value) in self._seen:
            self._add(("seen", self._seen[id(value)][0]), is_tally=True)
        elif not isinstance(value, _PLUMBING):
            self._seen[id(value)] = len(self._seen), value
            self._add(type(value).__qualname__, is_tally=in_list)
            try:
                self._visit_inside(value, in_list or isinstance(value, list | deque))
            except Exception:
                # What cannot be read may be the model itself, so it equals nothing else.
                self.unreadable = type(value).__name__
                self.whole.update(uuid.uuid4().bytes)
                self._add(id(value), is_tally=in_list)
            self._add("end", is_tally=in_list)

    def _visit_inside(self, value: Any, in_list: bool) -> None:
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            # Field by field, since the padding between a record's fields is arbitrary.
            for column in [value[name] for name in value.dtype.names or ()] or [value]:
                content = hashlib.sha256(column.tobytes()).digest()
                self._add((column.dtype.str, column.shape, content), is_tally=False)
        else:
            for part in _parts(value):
                self._visit(part, in_list)

    def _add(self, value: Any, is_tally: bool) -> None:
        line = f"{value!r}\n".encode()
        self.whole.update(line)
        if not is_tally:
            self.settings.update(line)


def _parts(value: Any) -> list[Any]:
    if isinstance(value, ModuleType):
        return [value.__name__]
    if isinstance(value, Classifier):
        return [value.identity]
    if isinstance(value, type):
        return _class_parts(value)
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, classmethod | staticmethod):
        return [value.__func__]
    if callable(value) and is_known_by_name(value):
        return [code_fingerprint(value)]
    if isinstance(value, FunctionType):
        return _function_parts(value)
    if type(value) in (list, tuple):
        return list(value)
    if type(value) is dict:
        return [part for item in value.items() if item[0] != _ADDRESS for part in item]
    if isinstance(value, set | frozenset):
        # The order of a set changes from one program to the next.
        return sorted(value, key=repr)
    if "keras" in sys.modules and isinstance(value, sys.modules["keras"].Model):
        from mtm_tf.rewards.keras_model import model_fingerprint

        return [model_fingerprint(value)]
    # All that `pickle` would store.
    reducer = copyreg.dispatch_table.get(type(value))
    recipe = reducer(value) if reducer else value.__reduce_ex__(4)
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _class_parts(kind: type) -> list[Any]:
    if "<locals>" not in kind.__qualname__:
        return [name_of(kind), code_fingerprint(kind.__call__)]
    # Each call of the function around it makes another class of this name.
    own = {
        name: value
        for name, value in vars(kind).items()
        if name == "__call__" or not name.startswith("__")
    }
    return [name_of(kind), own]


def _function_parts(function: FunctionType) -> list[Any]:
    parts = [code_fingerprint(function), function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():
        # A variable that has no value yet.
        with suppress(ValueError):
            parts.append(cell.cell_contents)
    if "<" in function.__qualname__:
        # A lambda in a script's loop reads the loop's variable as a global.
        parts += [function.__globals__.get(name) for name in names_used(function.__code__)]
    return parts
