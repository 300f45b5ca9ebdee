"""Lines of UTF-8 text, plain or compressed. Every input file is read through here."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import batched, chain, islice
from pathlib import Path
from typing import Any

from mtm_tf.errors import MtmError
from mtm_tf.formats.archives import file_format, open_bytes
from mtm_tf.limits import LINE_BYTES, too_deep

_NOT_TEXT = {
    extension: advice
    for extensions, advice in {
        ".xls .xlsb .ods .numbers": "Save it as .csv, or a table as .xlsx.",
        ".xlsx .xlsm .doc .docx .odt .rtf .pdf": "Save it as plain text.",
        ".parquet .arrow .feather": "Export it as .csv or .jsonl.",
        ".7z .rar .tar .tgz .zst": "Unpack it first.",
        ".mo .sdltm .sdltb .mqxliff .mqxlz .mxliff": "Export it as TMX, TBX, XLIFF or PO.",
    }.items()
    for extension in extensions.split()
}
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def read_lines(path: str | Path | None) -> Iterator[str]:
    """The lines of a file, or of standard input for `None`. Only LF or CRLF ends a line."""
    name = path or "standard input"
    with open_bytes(path) if path else nullcontext(sys.stdin.buffer) as file:
        if path and (advice := _NOT_TEXT.get(kind := file_format(path))):
            raise MtmError(f"{path}: {kind} files are not read here. {advice}")
        raw_lines: Iterator[bytes] = iter(partial(file.readline, LINE_BYTES + 1), b"")
        if not (first := next(raw_lines, b"")):
            return
        ahead = [first]
        # A stray CR is text. It is the line end only if no further line has text.
        if b"\r" in first.rstrip(b"\r\n") and b"\0" not in first:
            ahead += islice(raw_lines, 2)
            if not b"".join(ahead[1:]).strip():
                raise MtmError(
                    f"{name}, line 1: lines end with CR alone. Save the file with LF or CRLF."
                )
        for number, raw in enumerate(chain(ahead, raw_lines), 1):
            if len(raw) > LINE_BYTES:
                raise MtmError(f"{name}, line {number}: longer than {LINE_BYTES >> 20} MB.")
            # UTF-16 has a zero byte beside its first line feed. Further on, one is a stray.
            if number <= 2 and b"\0" in raw:
                raise MtmError(
                    f"{name}, line {number}: not UTF-8 text. It has zero bytes, as UTF-16 and "
                    "binary files do. Save the file as UTF-8."
                )
            try:
                line = raw.decode()
            except UnicodeDecodeError:
                raise MtmError(
                    f"{name}, line {number}: not UTF-8. Save the file as UTF-8."
                ) from None
            yield line.removeprefix("\ufeff").rstrip("\r\n")


def read_json_lines(path: str | Path) -> Iterator[tuple[int, Any]]:
    """The line number and value of each line that is not blank."""
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                yield number, json.loads(line)
            except ValueError:
                raise MtmError(
                    f"{path}, line {number}: not valid JSON. Put one whole object on each line."
                ) from None
            except RecursionError:
                raise too_deep(f"{path}, line {number}") from None


def require_rereadable(path: str | Path) -> None:
    """For readers that make several passes: a pipe would lose its lines to the first."""
    if Path(path).is_fifo():
        raise MtmError(f"{path} is a pipe. Save its content to a file.")


def tidy(text: str) -> str:
    """Text as models learn it: composed accents and single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def whole_characters(text: str, place: str) -> str:
    """JSON and Python can hold half of an emoji, which no file or model can."""
    if _SURROGATE.search(text):
        raise MtmError(
            f"{place}: the text has half of a character (a lone surrogate), as when it was cut "
            "inside an emoji. Remove it."
        )
    return text


def checked_texts(texts: Iterable[str]) -> Iterator[str]:
    if isinstance(texts, str):
        raise MtmError("Give a list of texts, not one string.")
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise MtmError(f"Text {number} is a {type(text).__name__}, not a string.")
        yield whole_characters(text, f"Text {number}")


def chunks[Item](items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    return map(list, batched(items, size, strict=False))
