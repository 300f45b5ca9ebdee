"""Parallel text from tables, file pairs, JSON Lines and TensorFlow Datasets."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from mtm_tf.errors import MtmError
from mtm_tf.formats.interchange import XML_FORMATS, read_po, read_xml
from mtm_tf.formats.lines import read_json_lines, read_lines, require_rereadable, tidy
from mtm_tf.formats.tables import file_format, read_columns, read_header, read_rows
from mtm_tf.formats.tfds import read_tfds
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages

Pair: TypeAlias = tuple[str, str]
# A location, or the pairs themselves.
Pairs: TypeAlias = str | Path | Iterable[Pair]


def read_pairs(location: str | Path, languages: Languages) -> Iterator[Pair]:
    """Tidied pairs from `SOURCE_FILE,TARGET_FILE`, a file of a known format or `tfds://NAME`."""
    location = str(location)
    if location.startswith("tfds://"):
        return _read_tfds_pairs(location, languages)
    if is_file_pair(location):
        return read_file_pair(location)
    if (kind := file_format(location)) in (*XML_FORMATS, ".po"):
        pairs = (read_po if kind == ".po" else read_xml)(location, *languages)
        return ((tidy(source), tidy(target)) for source, target in pairs)
    if kind == ".jsonl":
        return _read_json_lines(location, languages)
    return _read_table(location, languages)


def pairs_in(pairs: Pairs, languages: Languages) -> Iterator[Pair]:
    """Tidied pairs from a location or from Python."""
    if isinstance(pairs, str | Path):
        yield from read_pairs(pairs, languages)
        return
    for index, pair in enumerate(pairs):
        if not isinstance(pair, tuple | list) or [isinstance(s, str) for s in pair] != [True, True]:
            raise MtmError(f"Pair {index} is not a (source, target) tuple of strings.")
        yield tidy(pair[0]), tidy(pair[1])


def write_pairs(path: str | Path | None, pairs: Iterable[Pair], languages: Languages) -> int:
    """Writes a TSV file whose header names the languages, so it reads in either direction."""
    require_tsv_name(path)
    rows = chain([languages], pairs)
    return write_lines(path, (f"{tidy(source)}\t{tidy(target)}" for source, target in rows)) - 1


def require_tsv_name(path: str | Path | None) -> None:
    if path and file_format(path) in (".csv", ".jsonl", ".xlsx", ".po", *XML_FORMATS):
        raise MtmError(f"Pairs are written tab-separated: name {path} with .tsv.")


def _names_among(names: Iterable[str], languages: Languages) -> Pair | None:
    """The names by which a header or a record holds the two sides."""
    known = {name.casefold(): name for name in names}
    for source, target in languages, ("source", "target"), ("src", "tgt"):
        if source.casefold() in known and target.casefold() in known:
            return known[source.casefold()], known[target.casefold()]
    return None


def _read_table(path: str, languages: Languages) -> Iterator[Pair]:
    _, first_row = read_header(read_rows(path))
    if names := _names_among(first_row, languages):
        yield from ((source, target) for source, target in read_columns(path, names))
        return
    for number, row in read_rows(path):
        if len(row) < 2 or any(row[2:]):
            raise MtmError(
                f"{path}, line {number}: expected 2 columns, found {len(row)}. Separate them with "
                f"tabs (commas or semicolons in a .csv file), or head two columns "
                f"'{languages.source}' and '{languages.target}' in the first row."
            )
        yield row[0], row[1]


def is_file_pair(location: str) -> bool:
    return location.count(",") == 1 and not Path(location).exists()


def read_file_pair(location: str) -> Iterator[Pair]:
    source, target = location.split(",")
    require_rereadable(source)
    require_rereadable(target)
    counts = [sum(1 for _ in read_lines(path)) for path in (source, target)]
    if counts[0] != counts[1]:
        raise MtmError(f"{source} has {counts[0]} lines, but {target} has {counts[1]}.")
    return zip(map(tidy, read_lines(source)), map(tidy, read_lines(target)), strict=True)


def _read_json_lines(path: str, languages: Languages) -> Iterator[Pair]:
    for number, record in read_json_lines(path):
        if (pair := _pair_in(record, languages)) is None:
            raise MtmError(
                f"{path}, line {number}: no text under '{languages.source}' and "
                f"'{languages.target}', or under 'source' and 'target'."
            )
        yield pair


def _pair_in(record: Any, languages: Languages) -> Pair | None:
    for fields in [record, record.get("translation")] if isinstance(record, Mapping) else []:
        if isinstance(fields, Mapping) and (names := _names_among(fields, languages)):
            source, target = (fields[name] for name in names)
            if isinstance(source, str) and isinstance(target, str):
                return tidy(source), tidy(target)
    return None


def _read_tfds_pairs(location: str, languages: Languages) -> Iterator[Pair]:
    found = False
    for example in read_tfds(location):
        # Many-language sets such as ted_multi_translate list the languages of each example.
        if listed := example.get("translations"):
            example = dict(
                zip(map(bytes.decode, listed["language"]), listed["translation"], strict=True)
            )
        if names := _names_among(example, languages):
            found = True
            yield tidy(example[names[0]].decode()), tidy(example[names[1]].decode())
    if not found:
        raise MtmError(f"{location} has no {languages} pairs.")
