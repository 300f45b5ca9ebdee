"""From `--data` to the files of a locked experiment folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import yaml

from mtm_tf.config.settings import Settings
from mtm_tf.experiments.domain.manifest import DataFiles
from mtm_tf.experiments.domain.public import write_public
from mtm_tf.experiments.sample.clinic import write_sample
from mtm_tf.files import as_private_as, locked, private_folder

_PACKAGED = {"sample": write_sample, "public": write_public}


def print_plan(data: str, data_dir: Path | None, config: Settings, out: Path) -> None:
    found = data if data in _PACKAGED else DataFiles.find(Path(data), data_dir).locations
    plan = {"out": str(out), "data": found, **config.model_dump(mode="json")}
    print(yaml.safe_dump(plan, sort_keys=False))


@contextmanager
def opened(data: str, data_dir: Path | None, out: Path) -> Iterator[DataFiles]:
    # A mistake in a manifest is found before any folder is made.
    files = None if data in _PACKAGED else DataFiles.find(Path(data), data_dir)
    read = chain(*files.locations.values()) if files else []
    with as_private_as(read), locked(out):
        yield files or DataFiles.find(_PACKAGED[data](private_folder(out / "text") / data), None)
