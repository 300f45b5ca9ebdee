"""A sentiment manifest names parallel text, labelled texts and models by their role."""

import random
from collections.abc import Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from mtm_tf.config.settings import Settings, read_yaml
from mtm_tf.errors import MtmError
from mtm_tf.experiments.locations import locate
from mtm_tf.formats.labelled import Columns, Example, label_key, read_labelled
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.pairs import Pair, read_pairs
from mtm_tf.languages import Languages


def _sources(value: Any) -> Any:
    listed = value if isinstance(value, list) else [value]
    return [{"file": each} if isinstance(each, str) else each for each in listed if each]


def _as_text(value: Any) -> Any:
    return (
        {label_key(str(k)): str(v) for k, v in value.items()} if isinstance(value, dict) else value
    )


class Parallel(Settings):
    file: str
    split_at: str | None = None  # divides a line that holds a whole dialogue


class Labelled(Settings):
    file: str
    text_column: str = "text"
    label_column: str = "label"
    label: str | None = None  # of every line in a file of plain text
    separator: str | None = None  # between each line's text and its label, if there is no header
    part: tuple[float, float] | None = None  # of the shuffled examples, such as [0, 0.8]
    limit: PositiveInt | None = None


ParallelFiles = Annotated[list[Parallel], BeforeValidator(_sources)]
LabelledFiles = Annotated[list[Labelled], BeforeValidator(_sources)]


class Manifest(Settings):
    source_lang: str
    translator: str | None = None
    parallel: ParallelFiles = Field(default_factory=list)
    references: ParallelFiles = Field(default_factory=list)
    classifier: str | None = None
    english_train: LabelledFiles = Field(default_factory=list)
    english_dev: LabelledFiles = Field(default_factory=list)
    train: Annotated[LabelledFiles, Field(min_length=1)]
    dev: LabelledFiles = Field(default_factory=list)
    test: LabelledFiles = Field(default_factory=list)
    english_test: LabelledFiles = Field(default_factory=list)
    labels: Annotated[dict[str, str], BeforeValidator(_as_text)] = Field(default_factory=dict)
    checksums: dict[str, str] = Field(default_factory=dict)
    settings: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_models(self) -> Self:
        if not (self.translator or self.parallel):
            raise ValueError("name a translator, or parallel text to train one")
        if not (self.classifier or self.english_train):
            raise ValueError("name a classifier, or english_train to train one")
        return self

    def files(self) -> dict[str, list[str]]:
        roles = {name: value for name, value in self if isinstance(value, list) and value}
        return {role: [source.file for source in sources] for role, sources in roles.items()}


class Data:
    """Reads a manifest's files. Downloads wait until a file is needed."""

    def __init__(self, path: Path, data_dir: Path | None) -> None:
        self.manifest = Manifest.checked(read_yaml(path), origin=path)
        self.languages = Languages(self.manifest.source_lang, "en")
        self._root = data_dir or path.parent
        # Locating a file checksums it, which once is enough.
        self._locate = cache(partial(locate, root=self._root, pins=self.manifest.checksums))

    @cached_property
    def checksums(self) -> dict[str, dict[str, str]]:
        roles = self.manifest.files().items()
        return {role: {name: self._locate(name)[1] for name in names} for role, names in roles}

    def own_files(self) -> list[Path]:
        """Where the files that are not downloads would be."""
        names = (name for names in self.manifest.files().values() for name in names)
        return [self._root / part for name in names for part in {name, *name.split(",")}]

    def model(self, name: str) -> str:
        """A model's location: in the data folder if it is there."""
        return str(path) if (path := self._root / name).exists() else name

    def pairs(self, role: str) -> Iterator[Pair]:
        for source in getattr(self.manifest, role):
            for pair in read_pairs(self._locate(source.file)[0], self.languages):
                parts = [
                    side.split(source.split_at) if source.split_at else [side] for side in pair
                ]
                if len(parts[0]) == len(parts[1]):
                    yield from zip(*parts, strict=True)

    def examples(self, role: str) -> list[Example]:
        return [e for source in getattr(self.manifest, role) for e in self._examples(source)]

    def _examples(self, source: Labelled) -> list[Example]:
        location = self._locate(source.file)[0]
        if source.label or source.separator:
            examples = read_labelled(self._split_lines(location, source))
        else:
            examples = read_labelled(location, Columns(source.text_column, source.label_column))
        if names := self.manifest.labels:
            examples = read_labelled((t, names[label]) for t, label in examples if label in names)
        if source.part:
            # The order depends on the count alone, so a translated file gives the same part.
            random.Random(0).shuffle(examples)
            first, last = (round(share * len(examples)) for share in source.part)
            examples = examples[first:last]
        return examples[: source.limit]

    @staticmethod
    def _split_lines(location: str, source: Labelled) -> Iterator[tuple[str, str]]:
        for number, line in enumerate(read_lines(location), 1):
            if not line.strip():
                continue
            text, label = line, ""
            if source.separator:
                text, found, label = line.rpartition(source.separator)
                if not found:
                    raise MtmError(f"{location}, line {number}: there is no separator.")
            yield text, source.label or label
