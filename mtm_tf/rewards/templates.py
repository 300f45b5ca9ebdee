"""Filling the slots in a service's address, headers and body."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

ONE_TEXT, ALL_TEXTS, INDEX = "{text}", "{texts}", "{index}"

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SLOT = re.compile(r"\$?\{\w+\}")


def strings_in(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield template
    elif isinstance(template, dict | list):
        for part in template.values() if isinstance(template, dict) else template:
            yield from strings_in(part)


def variables_in(template: Any) -> list[str]:
    """The `NAME` of each `${NAME}`."""
    return sorted({name for string in strings_in(template) for name in _VARIABLE.findall(string)})


def filled(template: Any, slots: Mapping[str, Any]) -> Any:
    """In one pass, so that a text which spells a slot or a variable stays as it is."""
    if isinstance(template, dict):
        return {key: filled(part, slots) for key, part in template.items()}
    if isinstance(template, list):
        return [filled(part, slots) for part in template]
    if not isinstance(template, str):
        return template
    if template in slots:
        return slots[template]
    return _SLOT.sub(lambda slot: str(slots.get(slot[0], slot[0])), template)
