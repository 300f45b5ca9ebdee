"""Rows of TSV, CSV and Excel files."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

from mtm_tf.errors import MtmError
from mtm_tf.formats.archives import open_bytes, open_zip
from mtm_tf.formats.lines import read_lines, require_rereadable, tidy

_QUOTED = re.compile(r'"(?:[^"]|"")*"')


def file_format(path: str | Path) -> str:
    """The extension that says what a file holds: `.csv` for `pairs.CSV.gz`."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


def read_rows(path: str | Path) -> Iterator[tuple[int, list[str]]]:
    """The line number and tidied cells of each row that is not empty.

    A `.csv` file has commas, semicolons or tabs. Of an `.xlsx` file, the first sheet is read. Any
    other file has tabs.
    """
    require_rereadable(path)
    read = {".csv": _read_csv, ".xlsx": _read_xlsx}.get(file_format(path), _read_tsv)
    for number, row in read(path):
        if any(cells := [tidy(cell) for cell in row]):
            yield number, cells


def _read_tsv(path: str | Path) -> Iterator[tuple[int, list[str]]]:
    """Corpora have no quoting, so quotes are text unless a spreadsheet plainly added them: around
    every cell, or around a cell whose own quotes are doubled."""
    opening = [cell for line in islice(read_lines(path), 100) for cell in line.split("\t") if cell]
    all_quoted = all(map(_QUOTED.fullmatch, opening))

    def unquote(cell: str) -> str:
        added = (all_quoted or '""' in cell) and _QUOTED.fullmatch(cell)
        return cell[1:-1].replace('""', '"') if added else cell

    return enumerate((list(map(unquote, line.split("\t"))) for line in read_lines(path)), 1)


def _read_csv(path: str | Path) -> Iterator[tuple[int, list[str]]]:
    def lines() -> Iterator[str]:
        # The csv module would end a row at a stray CR.
        return (line.replace("\r", " ") + "\n" for line in read_lines(path))

    def rows_split_by(delimiter: str) -> int:
        return sum(len(row) > 1 for row in csv.reader(islice(lines(), 100), delimiter=delimiter))

    number = 1
    try:
        # Ties go to the separator that is rarer in running text.
        reader = csv.reader(lines(), delimiter=max("\t;,", key=rows_split_by), strict=True)
        for row in reader:
            yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        raise MtmError(f"{path}, line {number}: broken CSV quoting ({error}).") from None


def _read_xlsx(path: str | Path) -> Iterator[tuple[int, list[str]]]:
    # Late, because most files are not workbooks.
    from python_calamine import CalamineError, CalamineWorkbook

    with open_bytes(path) as stored:
        file = io.BytesIO(stored.read())
    try:
        open_zip(file, path)
        file.seek(0)
        sheet = CalamineWorkbook.from_filelike(file).get_sheet_by_index(0, load_merged_cells=False)
        rows = sheet.to_python(skip_empty_area=False)
    except (BadZipFile, CalamineError):
        raise MtmError(
            f"{path} is not an Excel workbook, is damaged, or has a cell very far from the rest."
        ) from None
    # A workbook stores 3 as 3.0.
    cells = ([f"{c:.15g}" if isinstance(c, float) else str(c) for c in row] for row in rows)
    return enumerate(cells, 1)


def read_header(rows: Iterator[tuple[int, list[str]]]) -> tuple[int, list[str]]:
    """Takes the first row with several cells filled. Rows above it are a title or notes."""
    return next(((number, row) for number, row in rows if sum(map(bool, row)) > 1), (1, []))


def read_columns(path: str | Path, names: Sequence[str]) -> Iterator[list[str]]:
    """The cells under the named columns of a table with a header, whatever the header's case."""
    return (cells for _, cells in read_numbered_columns(path, names))


def read_numbered_columns(
    path: str | Path, names: Sequence[str]
) -> Iterator[tuple[int, list[str]]]:
    rows = read_rows(path)
    number, header = read_header(rows)
    if not header:
        raise MtmError(
            f"{path} has no header with the columns {', '.join(names)}. Separate them with tabs "
            "(commas or semicolons in a .csv file), or put them on a workbook's first sheet."
        )
    header = [cell.casefold() for cell in header]
    if missing := [name for name in names if name.casefold() not in header]:
        raise MtmError(f"{path}, line {number}: the header has no column {', '.join(missing)}.")
    columns = [header.index(name.casefold()) for name in names]
    for number, row in rows:
        if len(row) <= max(columns) or any(row[len(header) :]):
            raise MtmError(
                f"{path}, line {number}: expected {len(header)} columns, found {len(row)}."
            )
        yield number, [row[column] for column in columns]
