"""Texts with labels, from tables, file pairs, JSON Lines and TensorFlow Datasets."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from mtm_tf.data.cleaning import overlap_key, pair_hash
from mtm_tf.data.lines import read_json_lines, tidy
from mtm_tf.data.pairs import is_file_pair, read_file_pair, read_tfds
from mtm_tf.data.tables import file_format, read_numbered_columns
from mtm_tf.errors import MtmError

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 500


class Example(NamedTuple):
    text: str
    label: str


class Columns(NamedTuple):
    text: str = "text"
    label: str = "label"


# A location, or `(text, label)` pairs.
Examples: TypeAlias = str | Path | Iterable[tuple[str, Any]]


def number(label: str) -> float | None:
    try:
        return value if math.isfinite(value := float(label)) else None
    except ValueError:
        return None


def label_key(label: str) -> str:
    """Equal for `Positive` and `positive`, and for `1.0` and `1`."""
    return label.casefold() if (value := number(label)) is None else f"{value + 0:.15g}"


def numbers(examples: Iterable[Example]) -> list[float]:
    """A regression's labels."""
    values = [number(label) for _, label in examples]
    if None in values:
        raise MtmError("In a regression every label must be a number, such as 0.5.")
    return [value for value in values if value is not None]


def read_labelled(source: Examples, columns: Columns = Columns()) -> list[Example]:  # noqa: B008
    """Tidied examples, whose labels are spelled as `label_key` spells them."""
    name = source if isinstance(source, str | Path) else "The examples"
    examples = []
    for place, cells in _rows(source, columns):
        # A spreadsheet library gives NaN for an empty cell.
        text, label = ("" if cell is None or cell != cell else tidy(str(cell)) for cell in cells)
        if text and label:
            examples.append(Example(text, label_key(label)))
        elif text or label:
            raise MtmError(f"{name}, {place}: the {'label' if text else 'text'} is missing.")
    if not examples:
        raise MtmError(f"{name}: no labelled texts were found.")
    return examples


def _rows(source: Examples, columns: Columns) -> Iterator[tuple[str, Sequence[Any]]]:
    if not isinstance(source, str | Path):
        for index, row in enumerate(source):
            if isinstance(row, str | dict) or len(row) != 2:
                raise MtmError(f"Example {index} is not a (text, label) pair.")
            yield f"item {index}", row
    elif (location := str(source)).startswith("tfds://"):
        for index, record in enumerate(read_tfds(location)):
            text, label = _fields(record, columns, location)
            yield f"item {index}", (text.decode(), label)
    elif is_file_pair(location):
        yield from ((f"line {n}", row) for n, row in enumerate(read_file_pair(location), 1))
    elif file_format(location) == ".jsonl":
        for line, record in read_json_lines(location):
            yield f"line {line}", _fields(record, columns, f"{location}, line {line}")
    else:
        yield from ((f"line {n}", row) for n, row in read_numbered_columns(location, columns))


def _fields(record: Any, columns: Columns, place: str) -> list[Any]:
    fields = {k.casefold(): v for k, v in record.items()} if isinstance(record, dict) else {}
    if missing := [name for name in columns if name.casefold() not in fields]:
        raise MtmError(f"{place}: there is no field {', '.join(missing)}.")
    return [fields[name.casefold()] for name in columns]


def by_label(examples: Iterable[Example]) -> dict[str, list[Example]]:
    groups = defaultdict(list)
    for example in examples:
        groups[example.label].append(example)
    return dict(sorted(groups.items()))


def train_and_dev(
    train: Examples, dev: Examples | None, columns: Columns
) -> tuple[list[Example], list[Example]]:
    """Reads both. No training text is also a dev text, and without `dev` some are held out."""
    examples = read_labelled(train, columns)
    held_out = _hold_out(examples) if dev is None else read_labelled(dev, columns)
    seen = {overlap_key(text) for text, _ in held_out}
    examples = [example for example in examples if overlap_key(example.text) not in seen]
    if len(by_label(examples)) < 2 or len(by_label(held_out)) < 2:
        raise MtmError(
            f"The {len(examples)} training texts and the {len(held_out)} dev texts must each have "
            "two different labels at least. A text in both counts only as dev."
        )
    return examples, held_out


def _hold_out(examples: Sequence[Example]) -> list[Example]:
    """Evenly spaced in the order of the labels, so that each label has its share."""
    ordered = sorted(set(examples), key=lambda example: (example.label, pair_hash(example)))
    spacing = round(1 / min(_HELD_OUT_SHARE, _MOST_HELD_OUT / len(ordered)))
    return ordered[spacing // 2 :: spacing]
