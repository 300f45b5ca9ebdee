"""Public files, fetched once into the user's cache folder."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

from mtm_tf.errors import MtmError
from mtm_tf.files import atomic
from mtm_tf.formats.archives import open_zip


def is_url(name: str) -> bool:
    return name.startswith(("https://", "http://"))


def download(name: str, checksums: Mapping[str, str]) -> Path:
    """Fetches `URL`, or `URL#MEMBER` from a zip file. `checksums` pins URLs by SHA-256."""
    # Late, because most commands never need it.
    import pooch

    url, _, member = name.partition("#")
    try:
        path = Path(pooch.retrieve(url, checksums.get(url), path=pooch.os_cache("mtm_tf")))
        return _extract(path, member) if member else path
    except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
        raise MtmError(f"Cannot download {name}: {str(error).splitlines()[0]}") from None


def _extract(archive: Path, member: str) -> Path:
    folder = archive.with_name(f"{archive.name}.{Path(member).name}")
    if not folder.exists():
        with open_zip(archive, archive) as files, atomic(folder) as draft:
            files.extract(member, draft)
    return next(path for path in folder.rglob("*") if path.is_file())
