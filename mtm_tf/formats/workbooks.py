"""The cells of an Excel workbook, as its user sees them."""

import io
import re
import warnings
import zlib
from collections.abc import Iterator
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal, localcontext
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from mtm_tf.errors import MtmError
from mtm_tf.formats.archives import open_bytes, open_zip
from mtm_tf.formats.lines import tidy

WORKBOOKS = ".xlsx", ".xlsm"
# Excel keeps this many digits of a number.
_DIGITS = 15
# Empty ones count, up to the last row and column.
_MOST_CELLS = 50_000_000
# Such as 000, 0.00 and 0.0%. How other formats look depends on the user's country.
_PLAIN_FORMAT = re.compile(r"(?P<whole>0+)(?:\.(?P<decimals>0{1,12}))?(?P<percent> ?%)?")
_ISO_DATE = re.compile(r"yyyy-mm-dd(;@)?")
_AS_TEXT = "Format the column as text, and enter the value again."
# What openpyxl and the XML parser raise for a file that is not a sound workbook.
_DAMAGE = BadZipFile, zlib.error, OSError, LookupError, SyntaxError, TypeError, ValueError


class _Unreadable(str):
    """The reason why a cell has no text. It is an error only in a column that is used."""


def as_shown(cell: str) -> str:
    if isinstance(cell, _Unreadable):
        raise MtmError(str(cell))
    return cell


def read_workbook(path: str | Path) -> Iterator[tuple[int, list[str]]]:
    """The first sheet that is not hidden. Pass each cell that is used through `as_shown`."""
    # Late, because most files are not workbooks. With defusedxml, it expands no entities.
    from openpyxl import load_workbook

    with open_bytes(path) as stored:
        file = io.BytesIO(stored.read())
    try:
        open_zip(file, path)
        # It warns of what it would lose if it saved the file.
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(file, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            # Some programs write a wrong size.
            sheets[0].reset_dimensions()
            rows = _filled_rows(sheets[0], path)
    except _DAMAGE:
        raise MtmError(f"{path} is not an Excel workbook, is damaged, or has a password.") from None
    width = max((len(row) for _, row in rows), default=0)
    return ((number, row + [""] * (width - len(row))) for number, row in rows)


def _filled_rows(sheet: Any, path: str | Path) -> list[tuple[int, list[str]]]:
    rows, width = [], 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = [_text_of(cell, path) if cell.value is not None else "" for cell in cells]
        # Cells that only have a colour or a border.
        while row and not row[-1]:
            row.pop()
        if row:
            rows.append((number, row))
            width = max(width, len(row))
        if number * max(width, 1) > _MOST_CELLS:
            raise MtmError(f"{path}, line {number}: a cell is very far from the rest.")
    return rows


def _text_of(cell: Any, path: str | Path) -> str:
    def unreadable(cause: str) -> str:
        return _Unreadable(f"{path}, line {cell.row}: cell {cell.coordinate} {cause} {_AS_TEXT}")

    value = cell.value
    if cell.data_type == "e":
        return unreadable("holds a formula's error.")
    if isinstance(value, str):
        # A workbook writes control characters as _x000D_.
        return tidy(re.sub("_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), value))
    if isinstance(value, bool):
        return str(value).upper()
    number_format = cell.number_format.replace("\\", "").lower()
    if isinstance(value, datetime) and _ISO_DATE.fullmatch(number_format):
        return value.date().isoformat()
    if not isinstance(value, int | float):
        return unreadable("is a date or a time, whose spelling the workbook does not hold.")
    if abs(value) >= 10**_DIGITS:
        return unreadable(f"is a number of over {_DIGITS} digits, which Excel has rounded.")
    number = Decimal(f"{value:.{_DIGITS}g}")
    if number_format in ("general", "@"):
        return f"{number:f}"
    if plain := _PLAIN_FORMAT.fullmatch(number_format):
        return _formatted(number, *plain.groups(""))
    return unreadable("is a number in a format that is not read, such as a currency.")


def _formatted(number: Decimal, whole: str, decimals: str, percent: str) -> str:
    scaled = abs(number) * 100 if percent else abs(number)
    with localcontext(rounding=ROUND_HALF_UP):
        digits = f"{scaled:.{len(decimals)}f}"
    width = len(whole) + len(decimals) + bool(decimals)
    return f"{'-' if number < 0 else ''}{digits.zfill(width)}{percent}"
