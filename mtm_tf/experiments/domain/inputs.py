"""From `--data` to the files of a locked experiment folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from mtm_tf.config.settings import Settings, read_yaml
from mtm_tf.errors import MtmError
from mtm_tf.experiments.domain.manifest import DataFiles, Manifest, Start
from mtm_tf.experiments.domain.public import OPUS_MT, write_public
from mtm_tf.experiments.sample.clinic import write_sample
from mtm_tf.files import as_private_as, locked, private_folder

_PACKAGED = {"sample": write_sample, "public": write_public}


def starting_models(data: str, data_dir: Path | None, from_pretrained: Any) -> Start | None:
    """A manifest's, unless `from_pretrained` is false. The public data's, only if it is true."""
    if data in _PACKAGED:
        start = OPUS_MT if data == "public" and from_pretrained else None
    else:
        manifest = Manifest.resolve(read_yaml(data), origin=data)
        if from_pretrained is False and not manifest.general:
            raise MtmError(f"New models need general pairs, and {data} names none.")
        start = manifest.start and manifest.start.under(data_dir or Path(data).parent)
    if from_pretrained and not start:
        raise MtmError(f"from_pretrained needs models to start from, and {data} names none.")
    return None if from_pretrained is False else start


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
