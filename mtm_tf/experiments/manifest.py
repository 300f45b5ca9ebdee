"""A manifest names a domain's files by their role."""

import glob
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from mtm_tf.config.settings import Settings, read_yaml
from mtm_tf.data.downloads import download, is_url
from mtm_tf.data.pairs import Languages
from mtm_tf.errors import MtmError
from mtm_tf.evaluation.tables import Table
from mtm_tf.files import checksum


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value or []


Locations = Annotated[list[str], BeforeValidator(_listed)]


class Ontology(Settings):
    concepts: str
    relations: str


class Manifest(Settings):
    source_lang: str
    target_lang: str
    general: Annotated[Locations, Field(min_length=1)]
    dictionary: Locations = Field(default_factory=list)
    ontology: Ontology | None = None
    monolingual: Locations = Field(default_factory=list)
    dev: Annotated[Locations, Field(min_length=1)]
    test: Locations = Field(default_factory=list)


@dataclass(frozen=True)
class DataFiles:
    """A manifest's files, found and checksummed. Roles that it leaves out are absent."""

    languages: Languages
    locations: dict[str, list[str]]
    checksums: dict[str, dict[str, str]]  # by role, then by name relative to the data folder

    @classmethod
    def find(cls, path: Path, data_dir: Path | None) -> "DataFiles":
        manifest, root = Manifest.resolve(read_yaml(path), origin=path), data_dir or path.parent
        roles = manifest.model_dump(exclude={"source_lang", "target_lang"})
        roles["ontology"] = list((roles["ontology"] or {}).values())
        locations: dict[str, list[str]] = {}
        checksums: dict[str, dict[str, str]] = {}
        for role, patterns in roles.items():
            for name in (name for pattern in patterns for name in _expand(pattern, root)):
                location, digest = locate(name, root)
                locations.setdefault(role, []).append(location)
                checksums.setdefault(role, {})[name] = digest
        return cls(Languages(manifest.source_lang, manifest.target_lang), locations, checksums)


def locate(name: str, root: Path, pins: Mapping[str, str] | None = None) -> tuple[str, str]:
    """Where a reader finds a manifest's file, file pair or download, and its checksum."""
    if name.startswith("tfds://"):
        return name, "TensorFlow Datasets"
    parts = [name] if not is_url(name) and (root / name).exists() else name.split(",")
    paths = [download(part, pins or {}) if is_url(part) else root / part for part in parts]
    return ",".join(map(str, paths)), ",".join(map(checksum, paths))


def checksum_table(checksums: Mapping[str, Mapping[str, str]]) -> Table:
    rows = [[role, *file] for role, files in checksums.items() for file in files.items()]
    return Table("Data", ["role", "file", "SHA-256"], rows)


def _expand(pattern: str, root: Path) -> list[str]:
    if "*" not in pattern:
        return [pattern]
    # Path.glob takes no absolute patterns.
    if names := sorted(glob.glob(pattern, root_dir=root)):  # noqa: PTH207
        return names
    raise MtmError(f"No file in {root} matches {pattern}. Is --data_dir right?")
