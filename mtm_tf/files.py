"""Writing files so that a crash loses nothing and users' text stays private."""

import errno
import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from mtm_tf.errors import MtmError
from mtm_tf.limits import too_deep

DRAFT = ".draft."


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
        if path.is_file():
            # A file that only its owner could read stays that way.
            draft.touch(path.stat().st_mode & 0o777)
        yield draft
        draft.replace(path)
    except OSError as error:
        # A failed write, such as to a full disk, names no file.
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            error.filename = error.filename or str(path)
        raise
    finally:
        _remove(draft)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def require_unused(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise MtmError(f"{folder} is not empty. Name a new folder.")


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
