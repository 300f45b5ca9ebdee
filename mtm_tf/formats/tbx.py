"""The terms of a TBX entry, in versions 2 and 3."""

import re
from xml.etree.ElementTree import Element

from mtm_tf.formats.inline import local_name, text_of

# A status is named by its `type`, or in version 3 also by its tag. Some notes have no type.
_STATUS = re.compile(r".*status|normativeAuthorization|termNote", re.IGNORECASE)
_DISCOURAGED = re.compile(r"deprecated|superseded|not ?recommended|obsolete|forbidden|rejected")


def usable_terms(language_section: Element) -> list[str]:
    """Preferred terms come first, and admitted ones last."""
    ranked = []
    for group in language_section:
        notes = (e for e in group.iter() if _STATUS.fullmatch(e.get("type") or local_name(e)))
        status = " ".join(note.text or "" for note in notes).casefold()
        if not _DISCOURAGED.search(status):
            rank = "preferred" not in status, "admitted" in status
            ranked += [(rank, text_of(e)) for e in group.iter() if local_name(e) == "term"]
    return [term for _, term in sorted(ranked, key=lambda each: each[0])]
