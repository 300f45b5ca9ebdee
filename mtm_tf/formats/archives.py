"""Opening compressed files, whose content may be far larger than they are."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from mtm_tf.errors import MtmError
from mtm_tf.limits import check_unpacked

COMPRESSIONS = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zip": "zip"}
_DAMAGE = EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile


def is_gzip(path: str | Path | None) -> bool:
    return str(path).lower().endswith(".gz")


def file_format(path: str | Path) -> str:
    """The extension that says what a file holds: `.csv` for `pairs.CSV.gz`."""
    name = Path(str(path).lower())
    if name.suffix == ".zip" and zipfile.is_zipfile(path):
        with Path(path).open("rb") as file, _open_only_member(file, path) as member:
            return Path(member.name.lower()).suffix
    return Path(name.stem).suffix if name.suffix in COMPRESSIONS else name.suffix


@contextmanager
def open_bytes(path: str | Path) -> Iterator[BinaryIO]:
    """The content of a file, plain or compressed."""
    openers: dict[str, Callable[[BinaryIO], Any]] = {
        ".gz": gzip.open,
        ".bz2": bz2.open,
        ".xz": lzma.open,
        ".zip": lambda file: _open_only_member(file, path),
    }
    with Path(path).open("rb") as file:
        if opener := openers.get(Path(path).suffix.lower()):
            yield io.BufferedReader(_Unpacked(opener(file), Path(path)))
        else:
            yield file


def open_zip(file: Path | BinaryIO, name: str | Path) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(file)
    members = archive.infolist()
    check_unpacked(name, sum(m.compress_size for m in members), sum(m.file_size for m in members))
    return archive


def _open_only_member(file: BinaryIO, path: str | Path) -> Any:
    try:
        archive = open_zip(file, path)
        # macOS adds hidden files of its own.
        names = [n for n in archive.namelist() if not (n.endswith("/") or Path(n).name[0] == ".")]
        if len(names) != 1:
            raise MtmError(f"{path} holds {len(names)} files. Unzip it, and name the one to read.")
        return archive.open(names[0])
    except _DAMAGE:
        raise _damaged(Path(path)) from None
    except RuntimeError:
        raise MtmError(f"{path} has a password or an unusual compression. Unzip it.") from None


def _damaged(path: Path) -> MtmError:
    return MtmError(f"{path} is not a complete {COMPRESSIONS[path.suffix.lower()]} file.")


class _Unpacked(io.RawIOBase):
    def __init__(self, file: io.BufferedIOBase, path: Path) -> None:
        self._file, self._path = file, path
        self._packed = path.stat().st_size if path.is_file() else sys.maxsize
        self._unpacked = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        check_unpacked(self._path, self._packed, self._unpacked)
        try:
            count = self._file.readinto(buffer)
        except _DAMAGE:
            raise _damaged(self._path) from None
        self._unpacked += count
        return count
