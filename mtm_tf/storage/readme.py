"""A stored model's README.md: what it is and what it came from, with none of the user's text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mtm_tf.formats.writing import write_lines
from mtm_tf.storage.card import ModelCard


@dataclass(frozen=True)
class Provenance:
    base_model: str | None = None
    # Each file's name, and the checksum of the examples that were read from it.
    data: list[tuple[str, str]] = field(default_factory=list)


def short_name(location: str | Path) -> str:
    """Without folders, or a URL's query, which may name a person or hold a key."""
    if str(location).startswith(("hf://", "tfds://")):
        return str(location)
    paths = (Path(part.partition("?")[0]) for part in str(location).split(","))
    # A run's models have the same names in every run.
    return ",".join(
        each.parent.name if each.name in ("model", "best") else each.name for each in paths
    )


def write_readme(
    folder: Path, card: ModelCard, provenance: Provenance, dev_scores: Mapping[str, float]
) -> None:
    facts = {"From": card.source_lang, "To": card.target_lang, "Network": card.model.architecture}
    if provenance.base_model:
        facts["Base model"] = provenance.base_model
    if card.purpose:
        facts["Adapted to the classifier"] = card.purpose.classifier
    lines = ["# An mtm_tf translator", ""]
    lines += [f"- {name}: {_code(value)}" for name, value in facts.items()]
    lines += [f"- Dev {name}: {score:.1f}" for name, score in dev_scores.items()]
    if provenance.data:
        lines += ["", "## Data", "", "The checksums are of the examples as they were read.", ""]
        lines += [f"- {_code(name)}: {digest}" for name, digest in provenance.data]
    if notice := card.notice():
        lines += ["", notice]
    write_lines(folder / "README.md", lines)


def _code(text: str) -> str:
    """So that Markdown shows it as it is."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`"
