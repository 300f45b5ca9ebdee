"""Opening gzip and zip files, whose content may be far larger than they are."""

import gzip
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from mtm_tf.errors import MtmError
from mtm_tf.limits import check_unpacked


def is_gzip(path: str | Path | None) -> bool:
    return str(path).lower().endswith(".gz")


@contextmanager
def open_bytes(path: str | Path) -> Iterator[BinaryIO]:
    """The content of a file, plain or gzipped."""
    with Path(path).open("rb") as file:
        try:
            yield io.BufferedReader(_Gunzipped(file, Path(path))) if is_gzip(path) else file
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise MtmError(f"{path} is not a complete gzip file.") from None


def open_zip(file: Path | BinaryIO, name: str | Path) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(file)
    members = archive.infolist()
    check_unpacked(name, sum(m.compress_size for m in members), sum(m.file_size for m in members))
    return archive


class _Gunzipped(io.RawIOBase):
    def __init__(self, file: BinaryIO, path: Path) -> None:
        self._file, self._path = gzip.GzipFile(fileobj=file), path
        self._packed = path.stat().st_size if path.is_file() else sys.maxsize

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        check_unpacked(self._path, self._packed, self._file.tell())
        return self._file.readinto(buffer)
