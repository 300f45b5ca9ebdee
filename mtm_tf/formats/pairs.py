"""Parallel text from any location: a table, a file pair, a translators' file or a data set."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from mtm_tf.errors import MtmError
from mtm_tf.formats.archives import COMPRESSIONS, file_format, is_gzip
from mtm_tf.formats.headers import find_sides
from mtm_tf.formats.interchange import XML_FORMATS, read_xml
from mtm_tf.formats.lines import (
    read_json_lines,
    read_lines,
    require_rereadable,
    tidy,
    whole_characters,
)
from mtm_tf.formats.pair_tables import read_pair_table
from mtm_tf.formats.po import read_po
from mtm_tf.formats.tfds import read_tfds
from mtm_tf.formats.workbooks import WORKBOOKS
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages

type Pair = tuple[str, str]
# A location, or the pairs themselves.
type Pairs = str | Path | Iterable[Pair]

JSON_LINES = ".jsonl", ".ndjson", ".json"


def read_pairs(location: str | Path, languages: Languages) -> Iterator[Pair]:
    """Tidied pairs from `SOURCE_FILE,TARGET_FILE`, a file of a known format or `tfds://NAME`."""
    location = str(location)
    if location.startswith("tfds://"):
        return _read_tfds_pairs(location, languages)
    if is_file_pair(location):
        _refuse_swapped_files(location, languages)
        return read_file_pair(location)
    if (kind := file_format(location)) in (*XML_FORMATS, ".po"):
        pairs = (read_po if kind == ".po" else read_xml)(location, languages)
        return ((tidy(source), tidy(target)) for source, target in pairs)
    if kind in JSON_LINES:
        return _read_json_lines(location, languages)
    return read_pair_table(location, languages)


def pairs_in(pairs: Pairs, languages: Languages) -> Iterator[Pair]:
    """Tidied pairs from a location or from Python."""
    if isinstance(pairs, str | Path):
        yield from read_pairs(pairs, languages)
        return
    for index, pair in enumerate(pairs):
        if not isinstance(pair, tuple | list) or [isinstance(s, str) for s in pair] != [True, True]:
            raise MtmError(f"Pair {index} is not a (source, target) tuple of strings.")
        source, target = (tidy(whole_characters(side, f"Pair {index}")) for side in pair)
        yield source, target


def write_pairs(path: str | Path | None, pairs: Iterable[Pair], languages: Languages) -> int:
    """Writes a TSV file whose header names the languages, so it reads in either direction."""
    require_tsv_name(path)
    rows = chain([languages], pairs)
    return write_lines(path, (f"{tidy(source)}\t{tidy(target)}" for source, target in rows)) - 1


def require_tsv_name(path: str | Path | None) -> None:
    if not path:
        return
    is_packed_otherwise = Path(path).suffix.lower() in COMPRESSIONS and not is_gzip(path)
    other_formats = ".csv", ".po", *JSON_LINES, *WORKBOOKS, *XML_FORMATS
    if is_packed_otherwise or file_format(path) in other_formats:
        raise MtmError(f"Pairs are written tab-separated: name {path} with .tsv or .tsv.gz.")


def _names_among(names: Iterable[str], languages: Languages) -> Pair | None:
    """The names by which a record holds the two sides."""
    listed = tuple(names)
    sides = find_sides(listed, languages)
    return (listed[sides.source], listed[sides.target]) if sides else None


def is_file_pair(location: str) -> bool:
    return location.count(",") == 1 and not Path(location).exists()


def _refuse_swapped_files(location: str, languages: Languages) -> None:
    first, second = location.split(",")
    if languages.find_among([file_format(first)[1:], file_format(second)[1:]]) == (1, 0):
        raise MtmError(f"For {languages}, name the source's file first: {second},{first}.")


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
        source, target = (whole_characters(side, f"{path}, line {number}") for side in pair)
        yield source, target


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
