"""Links, e-mail addresses and mentions: never translated, and never shown to a classifier."""

import re

# TensorFlow's regular expressions and Python's, with re.ASCII, read these alike.
LINK = r"""(?:https?://|www\.)\S*[^\s.,;:!?)"'»”]|[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\B@\w+"""
SPACED_LINKS = rf"(?:\s*(?:{LINK}))+\s*"


def without_links(text: str) -> str:
    """Text that is nothing but links is kept, since a classifier needs something to read."""
    return re.sub(SPACED_LINKS, " ", text, flags=re.ASCII).strip() or text.strip()
