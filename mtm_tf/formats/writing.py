"""Writing a command's output: to a file, whole or not at all, or to a stream."""

import gzip
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from mtm_tf.errors import MtmError
from mtm_tf.files import atomic
from mtm_tf.formats.archives import COMPRESSIONS, is_gzip


def write_lines(path: str | Path | None, lines: Iterable[str]) -> int:
    """Writes UTF-8, plain or gzipped, or standard output for `None`. Gives the line count."""
    if path and not is_gzip(path) and Path(path).suffix.lower() in COMPRESSIONS:
        raise MtmError(f"{path} cannot be written. For a compressed file, end its name in .gz.")
    count, has_reader = 0, is_stream(path)
    with (
        open_output(path) as raw,
        gzip.GzipFile("", "wb", fileobj=raw) if is_gzip(path) else nullcontext(raw) as file,
    ):
        for line in lines:
            file.write(line.encode() + b"\n")
            count += 1
            if has_reader:
                file.flush()
    return count


@contextmanager
def open_output(path: str | Path | None) -> Iterator[BinaryIO]:
    """A stream is written where it stands. A file is replaced once the new one is complete."""
    if not path:
        yield sys.stdout.buffer
    elif (descriptor := _descriptor_of(Path(path))) is not None:
        with os.fdopen(descriptor, "wb", closefd=False) as file:
            yield file
    else:
        with atomic(Path(path)) as draft, draft.open("wb") as file:
            yield file


def is_stream(path: str | Path | None) -> bool:
    """Standard output, a pipe, a device, or a file that the shell has opened for this process."""
    if not path:
        return True
    path = Path(path)
    return path.is_fifo() or path.is_char_device() or _descriptor_of(path) is not None


def _descriptor_of(path: Path) -> int | None:
    """With `>> log`, /dev/stdout is the log, and replacing it would lose its earlier lines."""
    if not path.exists():
        return None
    if path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name)
    for descriptor in 1, 2:
        if (stream := Path(f"/dev/fd/{descriptor}")).exists() and stream.samefile(path):
            return descriptor
    return None
