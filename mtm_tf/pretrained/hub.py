"""Downloading from the Hugging Face Hub."""

from functools import cache
from pathlib import Path

from mtm_tf.errors import MtmError

HUB = "hf://"


@cache
def download(location: str, patterns: tuple[str, ...]) -> Path:
    """The folder, named for its commit, with the matching files of `hf://ID[@REVISION]`."""
    # Late, because it is slow to import and most commands never need it.
    from huggingface_hub import snapshot_download

    repository, _, revision = location.removeprefix(HUB).partition("@")
    try:
        folder = snapshot_download(
            repository, revision=revision or None, allow_patterns=list(patterns)
        )
    except (OSError, ValueError) as error:
        raise MtmError(f"Cannot download {location}: {str(error).splitlines()[0]}") from None
    return Path(folder)


def at_commit(location: str, folder: Path) -> str:
    """The location that will always give what `download` put into `folder`."""
    return f"{location.partition('@')[0]}@{folder.name}"
