"""The files that a manifest names."""

from collections.abc import Mapping
from pathlib import Path

from mtm_tf.evaluation.tables import Table
from mtm_tf.files import checksum
from mtm_tf.formats.downloads import download, is_url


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
