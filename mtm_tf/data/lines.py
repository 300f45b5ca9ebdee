"""Lines of UTF-8 text, plain or gzipped. Every input file is read through here."""

import gzip
import json
import sys
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from mtm_tf.errors import MtmError
from mtm_tf.files import atomic

Item = TypeVar("Item")


def read_lines(path: str | Path | None) -> Iterator[str]:
    """The lines of a file, or of standard input for `None`. Only LF or CRLF ends a line."""
    name = path or "standard input"
    opener = gzip.open if str(path).endswith(".gz") else open
    with opener(path, "rb") if path else nullcontext(sys.stdin.buffer) as file:
        number = 0
        try:
            for number, raw in enumerate(file, 1):
                line = raw.decode("utf-8-sig").removesuffix("\n").removesuffix("\r")
                if number == 1 and "\r" in line and not raw.endswith(b"\n"):
                    raise MtmError(f"{name} ends its lines with CR alone. Save it with LF or CRLF.")
                yield line
        except UnicodeDecodeError:
            raise MtmError(f"{name}, line {number}: not UTF-8. Save the file as UTF-8.") from None
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise MtmError(f"{name} is not a complete gzip file.") from None


def read_json_lines(path: str | Path) -> Iterator[tuple[int, Any]]:
    """The line number and value of each line that is not blank."""
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                yield number, json.loads(line)
            except ValueError:
                raise MtmError(f"{path}, line {number}: not valid JSON.") from None


def require_rereadable(path: str | Path) -> None:
    """For readers that make several passes: a pipe would lose its lines to the first."""
    if Path(path).is_fifo():
        raise MtmError(f"{path} is a pipe. Save its content to a file.")


def write_lines(path: str | Path | None, lines: Iterable[str]) -> int:
    """Writes a file, whole or not at all, or standard output for `None`. Gives the line count."""
    count = 0
    opener = gzip.open if str(path).endswith(".gz") else open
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


def tidy(text: str) -> str:
    """Text as models learn it: composed accents and single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def checked_texts(texts: Iterable[str]) -> Iterator[str]:
    if isinstance(texts, str):
        raise MtmError("Give a list of texts, not one string.")
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise MtmError(f"Text {number} is a {type(text).__name__}, not a string.")
        yield text


def chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk
