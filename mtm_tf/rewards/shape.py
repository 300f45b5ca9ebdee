"""The shape of a classifier's reply, for messages that must not quote it."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from numbers import Real
from typing import Any

from mtm_tf.rewards.answers import plain

_MOST_FIELDS, _MOST_LEVELS = 8, 5
_FIELD_NAME = re.compile(r"[A-Za-z_]{1,24}\d{0,2}")


def shape_of(reply: Any, private: Iterable[str]) -> str:
    """Such as `{results: [2 x {label: text, p: number}]}`.

    A reply may be keyed by what it was sent, so no word of `private` is shown as a field's name.
    """
    hidden = {word for text in private for word in re.findall(r"\w+", text.casefold())}

    def name(key: Any) -> str:
        is_safe = _FIELD_NAME.fullmatch(str(key)) and str(key).casefold() not in hidden
        return str(key) if is_safe else "?"

    def shape(value: Any, level: int) -> str:
        value = plain(value)
        if level > _MOST_LEVELS:
            return "..."
        if isinstance(value, Mapping):
            shown = islice(value.items(), _MOST_FIELDS)
            fields = [f"{name(key)}: {shape(each, level + 1)}" for key, each in shown]
            if len(value) > _MOST_FIELDS:
                fields.append("...")
            return "{" + ", ".join(fields) + "}"
        if isinstance(value, list | tuple):
            return f"[{len(value)} x {shape(value[0], level + 1)}]" if value else "[]"
        if isinstance(value, str):
            return "text"
        if isinstance(value, Real) and not isinstance(value, bool):
            return "number"
        return "null" if value is None else type(value).__name__

    return shape(reply, 0)
