"""Rows of TSV, CSV and Excel files."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from mtm_tf.errors import MtmError
from mtm_tf.formats.archives import file_format
from mtm_tf.formats.lines import read_lines, require_rereadable, tidy
from mtm_tf.formats.workbooks import WORKBOOKS, as_shown, read_workbook
from mtm_tf.languages.codes import closeness, language_named

# A line number and its cells.
type Row = tuple[int, list[str]]

# A header is among this many rows that are not empty.
HEADER_ROWS = 20
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_SEPARATOR_LINE = re.compile(r"sep=([^\w\"])\s*", re.IGNORECASE)


def read_rows(path: str | Path) -> Iterator[Row]:
    """The line number and tidied cells of each row that is not empty.

    A `.csv` file has commas, semicolons or tabs. Of a workbook, the first sheet is read. Any
    other file has tabs.
    """
    require_rereadable(path)
    if (kind := file_format(path)) in WORKBOOKS:
        rows = read_workbook(path)
    else:
        untidy = _read_csv(path) if kind == ".csv" else _read_tsv(path)
        rows = ((number, list(map(tidy, row))) for number, row in untidy)
    yield from ((number, row) for number, row in rows if any(row))


def where_columns_go(path: str | Path) -> str:
    if file_format(path) in WORKBOOKS:
        return "Put them on the first sheet, as no other is read"
    return "Separate them with tabs (commas or semicolons in a .csv file)"


def _read_tsv(path: str | Path) -> Iterator[Row]:
    """Corpora have no quoting, so quotes are text unless a spreadsheet plainly added them: around
    every cell, or around a cell whose own quotes are doubled."""
    opening = [cell for line in islice(read_lines(path), 100) for cell in line.split("\t") if cell]
    all_quoted = all(map(_QUOTED.fullmatch, opening))

    def unquote(cell: str) -> str:
        added = (all_quoted or '""' in cell) and _QUOTED.fullmatch(cell)
        return cell[1:-1].replace('""', '"') if added else cell

    return enumerate((list(map(unquote, line.split("\t"))) for line in read_lines(path)), 1)


def _read_csv(path: str | Path) -> Iterator[Row]:
    # The csv module would end a row at a stray CR.
    lines = (line.replace("\r", " ") + "\n" for line in read_lines(path))
    opening = list(islice(lines, 100))
    number = 1
    try:
        # Excel's way to name the separator.
        if opening and (declared := _SEPARATOR_LINE.fullmatch(opening[0].removesuffix("\n"))):
            separator, opening[0] = declared[1], "\n"
        else:
            separator = _separator_of(opening, path)
        reader = csv.reader(chain(opening, lines), delimiter=separator, strict=True)
        for row in reader:
            yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        raise MtmError(f"{path}, line {number}: broken CSV quoting ({error}).") from None


def _separator_of(lines: Sequence[str], path: str | Path) -> str:
    """The one that splits the most rows, leaves the fewest quotes and gives even rows."""

    def fit(separator: str) -> tuple[int, int, bool, bool]:
        rows = [row for row in csv.reader(lines, delimiter=separator) if len(row) > 1]
        quotes = sum(cell.count('"') for row in rows for cell in row)
        widths = set(map(len, rows))
        return len(rows), -quotes, len(widths) == 1, widths == {2}

    fits = {separator: fit(separator) for separator in "\t;,"}
    # Ties go to the separator that is rarer in running text.
    best = max(fits, key=fits.__getitem__)
    if best == ";" and fits[";"] == fits[","]:
        number = next(n for n, line in enumerate(lines, 1) if ";" in line)
        raise MtmError(
            f"{path}, line {number}: both commas and semicolons could separate the columns. "
            "Add a header, or a first line that says sep=, or sep=;"
        )
    return best


def read_header(rows: Iterator[Row]) -> Row:
    """Takes the first row with several cells filled. Rows above it are a title or notes."""
    return next(((number, row) for number, row in rows if sum(map(bool, row)) > 1), (1, []))


def read_columns(path: str | Path, names: Sequence[str]) -> Iterator[list[str]]:
    """The cells under the named columns of a table with a header, whatever the header's case."""
    return (cells for _, cells in read_numbered_columns(path, names))


def read_numbered_columns(path: str | Path, names: Sequence[str]) -> Iterator[Row]:
    """A name that is a language also finds a column headed by another spelling of it."""
    rows = read_rows(path)
    number, header = read_header(rows)
    if not header:
        raise MtmError(
            f"{path} has no header with the columns {', '.join(names)}. {where_columns_go(path)}."
        )
    missing = [name for name in names if not _columns_named(name, header)]
    # Notes above the header may fill several cells too.
    for header_number, row in chain([(number, header)], islice(rows, HEADER_ROWS)):
        found = [_columns_named(name, row) for name in names]
        if not all(found):
            continue
        for name, columns in zip(names, found, strict=True):
            if len(columns) > 1:
                raise MtmError(f"{path}, line {header_number}: several columns are headed {name}.")
        yield from cells_under(path, row, rows, [columns[0] for columns in found])
        return
    raise MtmError(f"{path}, line {number}: the header has no column {', '.join(missing)}.")


def _columns_named(name: str, header: Sequence[str]) -> list[int]:
    exact = [index for index, cell in enumerate(header) if cell.casefold() == name.casefold()]
    # Here `id` is never Indonesian.
    if exact or name == "id" or not language_named(name):
        return exact
    codes = (language_named(cell, [name]) for cell in header)
    return [index for index, code in enumerate(codes) if code and closeness(code, name)]


def cells_under(
    path: str | Path, header: Sequence[str], rows: Iterable[Row], columns: Sequence[int]
) -> Iterator[Row]:
    """The given columns of the rows below a header."""
    is_csv, width = file_format(path) == ".csv", max(columns) + 1
    for number, row in rows:
        # Files that were joined repeat it.
        if row == header:
            continue
        # An unquoted comma pushes the cells along, though the last may be empty.
        is_pushed = is_csv and len(row) > len(header) and any(row[width:])
        if len(row) < width or any(row[len(header) :]) or is_pushed:
            hint = " Put quotes around a cell that holds the separator." if is_pushed else ""
            raise MtmError(
                f"{path}, line {number}: expected {len(header)} columns, found {len(row)}.{hint}"
            )
        yield number, [as_shown(row[column]) for column in columns]
