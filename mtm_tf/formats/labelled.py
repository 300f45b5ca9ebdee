"""Texts with labels, from tables, file pairs, JSON Lines and TensorFlow Datasets."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, Sized
from enum import Enum
from numbers import Number
from pathlib import Path
from typing import Any, NamedTuple

from mtm_tf.errors import MtmError
from mtm_tf.formats.archives import file_format
from mtm_tf.formats.lines import read_json_lines, tidy, whole_characters
from mtm_tf.formats.pairs import JSON_LINES, is_file_pair, read_file_pair
from mtm_tf.formats.tables import read_numbered_columns
from mtm_tf.formats.tfds import read_tfds

# Python would read these as numbers, and lose what tells them apart: 007, 1_2, 2E1, a long id.
_CODE = re.compile(r"0\d[\d.]*|.*_.*|\d+[eE]\d+|\d{16,}")
_FORMULA_ERROR = re.compile(r"#(N/A|NAME\?|(DIV/0|REF|VALUE|NUM|NULL)!)")


class Example(NamedTuple):
    text: str
    label: str


class Columns(NamedTuple):
    text: str = "text"
    label: str = "label"


# A location, or `(text, label)` pairs.
type Examples = str | Path | Iterable[tuple[str, Any]]


def number(label: str) -> float | None:
    try:
        return value if math.isfinite(value := float(label)) else None
    except ValueError:
        return None


def label_key(label: str) -> str:
    """Equal for `Positive` and `positive`, and for `1.0` and `1`, but not for `007` and `7`."""
    label = label.strip()
    if (value := number(label)) is None or _CODE.fullmatch(label):
        return label.casefold()
    return f"{value + 0:.15g}"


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
        text, label = (
            _as_text(cell, role, f"{name}, {place}")
            for cell, role in zip(cells, Example._fields, strict=True)
        )
        if _FORMULA_ERROR.fullmatch(label):
            raise MtmError(f"{name}, {place}: the label is a spreadsheet formula's error.")
        if text and label:
            examples.append(Example(text, label_key(label)))
        elif text or label:
            raise MtmError(f"{name}, {place}: the {'label' if text else 'text'} is missing.")
    if not examples:
        raise MtmError(f"{name}: no labelled texts were found.")
    return examples


def _as_text(cell: Any, role: str, place: str) -> str:
    """An empty string for a missing value."""
    if getattr(cell, "shape", None) == () and not isinstance(cell, Number):
        # NumPy's and TensorFlow's single values.
        cell = cell.numpy() if hasattr(cell, "numpy") else cell
        cell = cell.item() if hasattr(cell, "item") else cell
    if isinstance(cell, bytes):
        cell = cell.decode(errors="surrogateescape")
    if not isinstance(cell, str | Number | Enum | None):
        raise MtmError(f"{place}: the {role} is a {type(cell).__name__}, not a string or a number.")
    # A spreadsheet library gives NaN for an empty cell.
    if cell is None or cell != cell:
        return ""
    return tidy(whole_characters(str(cell), place))


def _rows(source: Examples, columns: Columns) -> Iterator[tuple[str, Sequence[Any]]]:
    if not isinstance(source, str | Path):
        for index, row in enumerate(source):
            is_ordered = isinstance(row, Sized) and not isinstance(row, str | bytes | Mapping | Set)
            if not is_ordered or len(row) != 2:
                raise MtmError(f"Example {index} is not a (text, label) pair.")
            yield f"item {index}", row
    elif (location := str(source)).startswith("tfds://"):
        for index, record in enumerate(read_tfds(location)):
            yield f"item {index}", _fields(record, columns, location)
    elif is_file_pair(location):
        yield from ((f"line {n}", row) for n, row in enumerate(read_file_pair(location), 1))
    elif file_format(location) in JSON_LINES:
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
