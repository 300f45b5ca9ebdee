"""Lines of UTF-8 text, plain or gzipped. Every input file is read through here."""

import json
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from mtm_tf.errors import MtmError
from mtm_tf.formats.archives import open_bytes
from mtm_tf.limits import LINE_BYTES, too_deep

Item = TypeVar("Item")


def read_lines(path: str | Path | None) -> Iterator[str]:
    """The lines of a file, or of standard input for `None`. Only LF or CRLF ends a line."""
    name = path or "standard input"
    with open_bytes(path) if path else nullcontext(sys.stdin.buffer) as file:
        number = 0
        try:
            for number, raw in enumerate(iter(partial(file.readline, LINE_BYTES + 1), b""), 1):
                if len(raw) > LINE_BYTES:
                    raise MtmError(f"{name}, line {number}: longer than {LINE_BYTES >> 20} MB.")
                line = raw.decode().removeprefix("\ufeff").removesuffix("\n").removesuffix("\r")
                if number == 1 and "\r" in line and not raw.endswith(b"\n"):
                    raise MtmError(f"{name} ends its lines with CR alone. Save it with LF or CRLF.")
                yield line
        except UnicodeDecodeError:
            raise MtmError(f"{name}, line {number}: not UTF-8. Save the file as UTF-8.") from None


def read_json_lines(path: str | Path) -> Iterator[tuple[int, Any]]:
    """The line number and value of each line that is not blank."""
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                yield number, json.loads(line)
            except ValueError:
                raise MtmError(f"{path}, line {number}: not valid JSON.") from None
            except RecursionError:
                raise too_deep(f"{path}, line {number}") from None


def require_rereadable(path: str | Path) -> None:
    """For readers that make several passes: a pipe would lose its lines to the first."""
    if Path(path).is_fifo():
        raise MtmError(f"{path} is a pipe. Save its content to a file.")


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
