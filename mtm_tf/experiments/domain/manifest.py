"""A manifest names a domain's files by their role."""

import glob
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from mtm_tf.augment.snomed import Release
from mtm_tf.config.settings import Settings, read_yaml
from mtm_tf.errors import MtmError
from mtm_tf.experiments.locations import locate
from mtm_tf.files import checksum
from mtm_tf.languages import Languages
from mtm_tf.pretrained.hub import HUB

# Begins the role of each of `other_tests`.
OTHER_TEST = "test_"


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value or []


Locations = Annotated[list[str], BeforeValidator(_listed)]


class Ontology(Settings):
    concepts: str
    relations: str


class Snomed(Settings):
    release: Annotated[Locations, Field(min_length=1)]
    terms: str


class Start(Settings):
    """The models that are fine-tuned, in place of new ones."""

    forward: str
    reverse: str

    def under(self, root: Path) -> Start:
        found = {side: name if name.startswith(HUB) else str(root / name) for side, name in self}
        return Start(**found)


class Manifest(Settings):
    source_lang: str
    target_lang: str
    start: Start | None = None
    general: Locations = Field(default_factory=list)
    dictionary: Locations = Field(default_factory=list)
    ontology: Ontology | None = None
    snomed: Snomed | None = None
    templates: Locations = Field(default_factory=list, max_length=1)
    monolingual: Locations = Field(default_factory=list)
    source_monolingual: Locations = Field(default_factory=list)
    dev: Annotated[Locations, Field(min_length=1)]
    test: Locations = Field(default_factory=list)
    other_tests: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], Locations] = Field(
        default_factory=dict
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.ontology and self.snomed:
            raise ValueError("name either ontology or snomed")
        if not (self.general or self.start):
            raise ValueError(
                "name general pairs to train new models on, or the models to start from"
            )
        return self


@dataclass(frozen=True)
class DataFiles:
    """A manifest's files, found and checksummed. Roles that it leaves out are absent."""

    languages: Languages
    locations: dict[str, list[str]]
    checksums: dict[str, dict[str, str]]  # by role, then by name relative to the data folder

    @classmethod
    def find(cls, path: Path, data_dir: Path | None) -> DataFiles:
        manifest, root = Manifest.resolve(read_yaml(path), origin=path), data_dir or path.parent
        roles = manifest.model_dump(exclude={"source_lang", "target_lang", "start", "snomed"})
        roles["ontology"] = list((roles["ontology"] or {}).values())
        roles |= {OTHER_TEST + name: files for name, files in roles.pop("other_tests").items()}
        locations: dict[str, list[str]] = {}
        checksums: dict[str, dict[str, str]] = {}
        for role, patterns in roles.items():
            for name in (name for pattern in patterns for name in _expand(pattern, root)):
                location, digest = locate(name, root)
                locations.setdefault(role, []).append(location)
                checksums.setdefault(role, {})[name] = digest
        if snomed := manifest.snomed:
            folders = [root / folder for folder in snomed.release]
            locations["snomed"] = list(map(str, [root / snomed.terms, *folders]))
            read = [root / snomed.terms, *Release(folders).all_files()]
            checksums["snomed"] = {file.name: checksum(file) for file in read}
        return cls(Languages(manifest.source_lang, manifest.target_lang), locations, checksums)


def _expand(pattern: str, root: Path) -> list[str]:
    if "*" not in pattern:
        return [pattern]
    # Path.glob takes no absolute patterns.
    if names := sorted(glob.glob(pattern, root_dir=root)):  # noqa: PTH207
        return names
    raise MtmError(f"No file in {root} matches {pattern}. Is --data_dir right?")
