"""Writing lines of UTF-8 text, plain or gzipped."""

import gzip
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

from mtm_tf.files import atomic
from mtm_tf.formats.archives import is_gzip


def write_lines(path: str | Path | None, lines: Iterable[str]) -> int:
    """Writes a file, whole or not at all, or standard output for `None`. Gives the line count."""
    count = 0
    opener = gzip.open if is_gzip(path) else open
    with (
        atomic(Path(path)) if path else nullcontext() as draft,
        opener(draft, "wb") if draft else nullcontext(sys.stdout.buffer) as file,
    ):
        for line in lines:
            file.write(line.encode() + b"\n")
            count += 1
            if not draft:
                file.flush()
    return count
