"""Links, e-mail addresses and mentions: never translated, and never shown to a classifier."""

import re
import string
from collections.abc import Iterator

# With accented Latin letters, as in josé.muñoz@example.es. Other scripts may have no spaces, and
# the sentence before an address would become part of it.
_MAILBOX_CHARACTER = r"[\wÀ-ÖØ-öø-ɏ.+-]"
_URL = r"""(?:https?://|www\.)\S*[^\s.,;:!?)"'»”]"""
_EMAIL = rf"{_MAILBOX_CHARACTER}+@[\w-]+(?:\.[\w-]+)+"
_MENTION = r"\B@\w+"

# For TensorFlow, whose regular expressions take linear time. Python's would search with these in
# quadratic time, so Python code calls the functions below.
LINK = rf"{_URL}|{_EMAIL}|{_MENTION}"
SPACED_LINKS = rf"(?:\s*(?:{LINK}))+\s*"

_LINK_HERE = re.compile(LINK, re.ASCII)
# An address that does not start at a word's first character does not start at a later one.
_NEXT_LINK = re.compile(rf"{_URL}|(?<!{_MAILBOX_CHARACTER}){_EMAIL}|{_MENTION}", re.ASCII)


def links_in(text: str) -> Iterator[re.Match[str]]:
    """The matches of `LINK`, in linear time."""
    position = 0
    # A link may end in the middle of a word, and the next may start there.
    while link := _LINK_HERE.match(text, position) or _NEXT_LINK.search(text, position):
        yield link
        position = link.end()


def without_links(text: str) -> str:
    """Text that is nothing but links is kept, since a classifier needs something to read."""
    parts, position = [], 0
    for link in links_in(text):
        parts.append(text[position : link.start()])
        position = link.end()
    parts.append(text[position:])
    bare = " ".join(filter(None, (part.strip(string.whitespace) for part in parts)))
    return bare.strip() or text.strip()
