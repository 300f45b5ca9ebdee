"""Writing files so that a crash loses nothing and users' text stays private."""

import errno
import hashlib
import json
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from mtm_tf.errors import MtmError
from mtm_tf.limits import too_deep

DRAFT = ".draft."

_temporary_paths: list[Path] = []


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a draft path, for a file or a new folder, that becomes `path` once it is complete."""
    if path.is_char_device() or path.is_fifo():
        # Such as /dev/null, which must be written to and not replaced.
        yield path
        return
    path = path.resolve()
    draft = path.with_name(DRAFT + path.name)
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove(draft)
    try:
        with removed_afterwards(draft):
            if path.is_file():
                # A file that only its owner could read stays that way.
                draft.touch(path.stat().st_mode & 0o777)
            yield draft
            if draft.is_dir() and path.is_dir():
                # So does an empty folder that was made for the result.
                draft.chmod(draft.stat().st_mode & (path.stat().st_mode | ~0o077))
            draft.replace(path)
    except OSError as error:
        # A failed write, such as to a full disk, names no file.
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            error.filename = error.filename or str(path)
        raise


@contextmanager
def removed_afterwards(path: Path) -> Iterator[Path]:
    """For a file or folder that must not outlast the command, however that ends."""
    _temporary_paths.append(path)
    try:
        yield path
    finally:
        _remove(path)
        _temporary_paths.remove(path)


def remove_temporary_paths() -> None:
    """For a process that has to end without leaving its `with` blocks."""
    for path in _temporary_paths[::-1]:
        _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def require_unused(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise MtmError(f"{folder} is not empty. Name a new folder.")
    require_writable(folder)


def require_writable(path: Path) -> None:
    """Finds out before the work whether `atomic` can store its result."""
    resolved = path.resolve()
    folder = next(parent for parent in resolved.parents if parent.exists())
    if not folder.is_dir():
        raise MtmError(f"Cannot write {path}: {folder} is a file, not a folder.")
    for place in filter(Path.exists, (folder, resolved)):
        if not os.access(place, os.W_OK):
            raise MtmError(f"Cannot write {path}: {place} is read-only.")


def write_json(path: Path, value: Any) -> None:
    with atomic(path) as draft:
        draft.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return parse_json(path.read_bytes(), path)


def parse_json(content: bytes, origin: str | Path) -> Any:
    try:
        return json.loads(content)
    except ValueError as error:
        raise MtmError(f"{origin} is not valid JSON: {error}") from None
    except RecursionError:
        raise too_deep(origin) from None


def private_folder(path: Path) -> Path:
    """Makes a folder that only its owner can read."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.chmod(0o700)
    return path


@contextmanager
def as_private_as(locations: Iterable[str | Path | None]) -> Iterator[None]:
    """What is made meanwhile is closed to those who cannot read one of `locations`."""
    closed = 0
    for path in local_paths(locations):
        if path.is_dir():
            # A model is its weights. Its folder may be an open one that was there before.
            parts = [path, *path.glob("*.safetensors"), *path.glob("*/weights.safetensors")]
        else:
            parts = [path] if path.is_file() else []
        for part in parts:
            closed |= _closed_to(part.stat())
    # The umask also reaches the files that libraries write. Only setting it tells its value.
    earlier = os.umask(0o077)
    os.umask(earlier | closed)
    try:
        yield
    finally:
        os.umask(earlier)


def _closed_to(file: os.stat_result) -> int:
    # A new file belongs to this process's group, which may not be the group that can read `file`.
    is_own_group = file.st_gid == os.getegid()
    others_read = file.st_mode & stat.S_IROTH
    group_reads = file.st_mode & stat.S_IRGRP if is_own_group else others_read
    return (0 if group_reads else stat.S_IRWXG) | (0 if others_read else stat.S_IRWXO)


def local_paths(locations: Iterable[str | Path | None]) -> Iterator[Path]:
    """The files and folders on this machine that `locations` name, as in `SOURCE,TARGET`."""
    for location in map(str, filter(None, locations)):
        names = [location] if Path(location).exists() else location.split(",")
        yield from filter(Path.exists, map(Path, filter(None, names)))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps a second process from working in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise MtmError(f"Another run is using {folder}.") from None
    with lock:
        yield


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(*values: Any) -> str:
    """A short hash of JSON-like values, to tell whether stored work is still current."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]
