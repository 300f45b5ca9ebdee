"""Pairs from a table, with or without a header."""

from collections.abc import Iterator
from itertools import chain, islice

from mtm_tf.errors import MtmError
from mtm_tf.formats.direction import in_checked_direction, warn_once
from mtm_tf.formats.headers import find_sides, other_languages
from mtm_tf.formats.tables import (
    HEADER_ROWS,
    Row,
    cells_under,
    read_header,
    read_rows,
    where_columns_go,
)
from mtm_tf.formats.workbooks import as_shown
from mtm_tf.languages import Languages


def read_pair_table(path: str, languages: Languages) -> Iterator[tuple[str, str]]:
    rows = read_rows(path)
    opening = list(islice(rows, HEADER_ROWS))
    first_number, first_row = read_header(iter(opening))
    advice = (
        f"Head its columns '{languages.source}' and '{languages.target}', each above its language."
    )
    for index, (number, header) in enumerate(opening):
        sides = find_sides(tuple(header), languages)
        # Below a row that could be a pair, only both languages' names make a header.
        is_late = number > first_number
        if sides is None or (is_late and len(other_languages(header, languages)) < 2):
            continue
        if is_late:
            warn_once(f"{path}: line {number} is the header, so the lines above it are not read.")
        body = chain(opening[index + 1 :], rows)
        cells = cells_under(path, header, body, [sides.source, sides.target])
        pairs = ((source, target) for _, (source, target) in cells)
        if sides.by_language:
            yield from pairs
        else:
            yield from in_checked_direction(pairs, languages, path, advice)
        return
    if others := other_languages(first_row, languages):
        raise MtmError(
            f"{path}, line {first_number}: the header names {', '.join(others)}, not "
            f"{languages.source} and {languages.target}. If that line is a pair, put a header "
            "above it."
        )
    all_rows: Iterator[Row] = chain(opening, rows)
    if _is_omegat_glossary(opening):
        all_rows = ((n, [*row, ""][:2]) for n, row in all_rows if not row[0].startswith("#"))
    yield from in_checked_direction(
        _two_columns(path, all_rows, languages), languages, path, advice
    )


def _is_omegat_glossary(opening: list[Row]) -> bool:
    """OmegaT writes a comment first, and then a source, a target and a remark on each line."""
    if not opening:
        return False
    (_, first_row), *entries = opening
    is_comment = first_row[0].startswith("#") and not any(first_row[1:])
    # Then the first of three columns would be an id.
    is_numbered = bool(entries) and all(row[0].isdecimal() for _, row in entries)
    return is_comment and not is_numbered


def _two_columns(path: str, rows: Iterator[Row], languages: Languages) -> Iterator[tuple[str, str]]:
    for number, row in rows:
        if len(row) < 2 or any(row[2:]):
            raise MtmError(
                f"{path}, line {number}: expected 2 columns, found {len(row)}. "
                f"{where_columns_go(path)}, or head two columns "
                f"'{languages.source}' and '{languages.target}' in the first row."
            )
        yield as_shown(row[0]), as_shown(row[1])
