"""Text that was wrapped to a width, as its paragraphs."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

_LIST_ITEM = re.compile(r"\s*(?:[-*+•·–]|[0-9]{1,2}[.)]|[a-z]\))\s")
# A block of lines that are all shorter than this is a list or an address, and was not wrapped.
_NARROWEST_WRAP = 30
# People who wrap by hand, and proportional fonts, leave a ragged edge.
_RAGGED_EDGE = 0.85


def paragraphs(lines: Iterable[str]) -> Iterator[str]:
    """Joins each wrapped paragraph into one line. Blank lines, headings and list items stay.

    Example:
        translator.translate(paragraphs(note.splitlines()))

    Args:
        lines: Without their line ends.
    """
    for is_blank, group in groupby(lines, key=lambda line: not line.strip()):
        block = list(group)
        yield from block if is_blank else _unwrapped(block)


def _unwrapped(block: list[str]) -> Iterator[str]:
    width = max(len(line.rstrip()) for line in block)
    paragraph = [block[0]]
    for line, following in pairwise(block):
        if not _goes_on(line.rstrip(), following, width):
            yield _joined(paragraph)
            paragraph = []
        paragraph.append(following)
    yield _joined(paragraph)


def _goes_on(line: str, following: str, width: int) -> bool:
    """Whether `line` ends only because the next word did not fit."""
    if width < _NARROWEST_WRAP or _LIST_ITEM.match(following):
        return False
    next_word = following.split()[0]
    if len(line) + 1 + len(next_word) > _RAGGED_EDGE * width:
        return True
    return line[-1].isalpha() and next_word[0].islower() and len(line) > width / 2


def _joined(lines: list[str]) -> str:
    """The first line's indentation stays."""
    first, *others = lines
    return " ".join([first.rstrip(), *map(str.strip, others)]) if others else first
