"""SNOMED CT's RF2 snapshots as an ontology, with one language's terms from a table."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from operator import itemgetter
from pathlib import Path

from mtm_tf.augment.ontology import Ontology
from mtm_tf.augment.templates import relation_key
from mtm_tf.errors import MtmError
from mtm_tf.formats.dictionary import synonyms
from mtm_tf.formats.lines import read_lines, tidy
from mtm_tf.formats.pairs import Pair
from mtm_tf.formats.tables import read_header, read_numbered_columns, read_rows
from mtm_tf.languages import Languages, rules_of

# The format's own constants.
_FULL_NAME, _PREFERRED = "900000000000003001", "900000000000548007"
_CASE_SENSITIVE = "900000000000017005"
_FILES = {
    "concept": "sct2_Concept_*Snapshot*",
    "description": "sct2_Description_*Snapshot*",
    "relationship": "sct2_Relationship_*Snapshot*",
    "language reference set": "der2_cRefset_Language*Snapshot*",
}
_SEMANTIC_TAG = re.compile(r"\s*\([^()]*\)$")


@dataclass(frozen=True)
class Release:
    """Unzipped folders that together hold an edition, such as the International and the Spanish."""

    folders: Sequence[str | Path]

    def files(self, kind: str) -> list[Path]:
        found = {
            path.resolve() for folder in self.folders for path in Path(folder).rglob(_FILES[kind])
        }
        if not found:
            raise MtmError(
                f"No {kind} file ({_FILES[kind]}) is in {', '.join(map(str, self.folders))}. "
                "Name every folder of the unzipped release."
            )
        return sorted(found)

    def all_files(self) -> list[Path]:
        return [path for kind in _FILES for path in self.files(kind)]

    def active(self, kind: str, *columns: str) -> Iterator[tuple[str, ...]]:
        """The active rows. An extension may hold a later state of another file's row."""
        *smaller, largest = sorted(self.files(kind), key=lambda path: path.stat().st_size)
        names = "id", "effectiveTime", "active", *columns
        latest: dict[str, tuple[str, ...]] = {}
        for row in (row for path in smaller for row in _rows(path, names)):
            latest[row[0]] = max(row, latest.get(row[0], row))
        for row in _rows(largest, names):
            if (row := max(row, latest.pop(row[0], row)))[2] == "1":
                yield row[3:]
        yield from (row[3:] for row in latest.values() if row[2] == "1")


def read_snomed(
    release: Release, table: str | Path, languages: Languages, all_synonyms: bool = False
) -> Ontology:
    """`table` has the columns `id` and one of the languages. The release gives the other."""
    language, given = _read_terms(table, languages)
    other = languages.target if language == languages.source else languages.source
    concepts = {concept for (concept,) in release.active("concept", "id")} & given.keys()
    links = [
        tuple(map(sys.intern, row))
        for row in release.active("relationship", "sourceId", "typeId", "destinationId")
    ]
    kinds = {kind for _, kind, _ in links}
    reference_set = release.active(
        "language reference set", "referencedComponentId", "acceptabilityId"
    )
    preferred = {description for description, status in reference_set if status == _PREFERRED}

    names, tags = {}, set()
    found: dict[str, list[str]] = defaultdict(list)
    columns = "id", "conceptId", "languageCode", "typeId", "term", "caseSignificanceId"
    for description, concept, code, kind, term, case in release.active("description", *columns):
        if kind == _FULL_NAME and (tag := _SEMANTIC_TAG.search(term)):
            term = term[: tag.start()]
            tags.add(tag[0].strip())
            if code == "en" and concept in kinds:
                names[concept] = relation_key(term)
        wanted = all_synonyms or (kind != _FULL_NAME and description in preferred)
        if wanted and code == rules_of(other).code and concept in concepts and (term := tidy(term)):
            found[concept].append(term if case == _CASE_SENSITIVE else term[0].lower() + term[1:])
    if not found:
        raise MtmError(
            f"No concept in {table} is active and has a term in '{other}' in the release."
        )

    def untagged(term: str) -> str:
        tag = _SEMANTIC_TAG.search(term)
        return term[: tag.start()] if tag and tag.start() and tag[0].strip() in tags else term

    terms: dict[str, list[Pair]] = {}
    for concept, theirs in found.items():
        sides = {language: map(untagged, given[concept]), other: theirs}
        terms[concept] = list(
            dict.fromkeys(product(sides[languages.source], sides[languages.target]))
        )
    relations = [(source, names.get(kind, kind), target) for source, kind, target in links]
    return Ontology(languages, terms, relations)


def _read_terms(table: str | Path, languages: Languages) -> tuple[str, dict[str, list[str]]]:
    number, header = read_header(read_rows(table))
    named = [language for language in languages if language.casefold() in map(str.casefold, header)]
    if len(named) != 1:
        raise MtmError(
            f"{table}, line {number}: the header needs id, and either {' or '.join(languages)}."
        )
    terms: dict[str, list[str]] = defaultdict(list)
    for number, (concept, cell) in read_numbered_columns(table, ["id", *named]):
        if not concept.isdecimal():
            raise MtmError(
                f"{table}, line {number}: the id is not all digits. A spreadsheet rounds long "
                "numbers unless their column is formatted as text."
            )
        terms[concept] += synonyms(cell)
    return named[0], terms


def _rows(path: Path, columns: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """RF2 has tabs and no quoting, so its millions of rows need none of a table's care."""
    lines = read_lines(path)
    header = next(lines, "").split("\t")
    if missing := [name for name in columns if name not in header]:
        raise MtmError(f"{path} is not an RF2 file: it has no column {', '.join(missing)}.")
    pick = itemgetter(*map(header.index, columns))
    for number, line in enumerate(lines, 2):
        if len(cells := line.split("\t")) == len(header):
            yield pick(cells)
        elif line:
            raise MtmError(f"{path}, line {number}: expected {len(header)} columns.")
