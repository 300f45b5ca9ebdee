"""Bounds on input, far above what real files need. docs/reference.md states them."""

from pathlib import Path

from mtm_tf.errors import MtmError

LINE_BYTES = 64 * 2**20
# A text to translate or classify needs about a hundred times its size in memory.
TEXT_CHARACTERS = 1_000_000
NESTING = 100
YAML_VALUES = 100_000
_UNPACKED_RATIO, _ALWAYS_UNPACKED = 100, 100 * 2**20


def check_unpacked(path: str | Path, packed: int, unpacked: int) -> None:
    if unpacked > max(_UNPACKED_RATIO * packed, _ALWAYS_UNPACKED):
        raise MtmError(f"{path} unpacks to over {_UNPACKED_RATIO} times its size.")


def check_text_length(text: str, place: str) -> None:
    if len(text) > TEXT_CHARACTERS:
        raise MtmError(f"{place}: over {TEXT_CHARACTERS:,} characters. Split it into paragraphs.")


def too_deep(place: str | Path) -> MtmError:
    return MtmError(f"{place} is nested more than {NESTING} levels deep.")
