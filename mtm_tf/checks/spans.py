"""Tags, placeholders, links and emoji that a translation lost, gained or put out of order."""

from collections import Counter
from collections.abc import Iterator

import regex

from mtm_tf.text.spans import EMOJI

_PAIRED_TAG = regex.compile(r"<(/?)([^\s/>]+)(?:[^>]*[^/])?>")


def beyond(these: list[str], those: list[str]) -> list[str]:
    """Each of `these` for which no equal is left among `those`."""
    return list((Counter(_singly(these)) - Counter(_singly(those))).elements())


def out_of_order(spans: list[str]) -> list[str]:
    """The closing tags that do not close the last open one."""
    tags = [tag for tag in map(_PAIRED_TAG.fullmatch, spans) if tag]
    closed = {tag[2] for tag in tags if tag[1]}
    open_names, wrong = [], []
    for tag in tags:
        if not tag[1]:
            open_names += [tag[2]] * (tag[2] in closed)
        elif open_names[-1:] == [tag[2]]:
            open_names.pop()
        else:
            wrong.append(tag[0])
    return wrong


def _singly(spans: list[str]) -> Iterator[str]:
    """A run of emoji may be spaced out."""
    for span in spans:
        yield from regex.findall(r"\X", span) if regex.fullmatch(EMOJI, span) else [span]
