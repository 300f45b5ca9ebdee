"""The finished segments of an XLIFF unit, in versions 1 and 2 and as Trados writes them."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from mtm_tf.formats.inline import local_name, text_of

# States of a target that nobody has stood behind.
_UNFINISHED = re.compile(r"new|initial|rejected|unreviewed|needs-.*")
_SUGGESTED = re.compile(r"(x-)?fuzzy-.*|(mt|tm)-suggestion|leveraged-mt")
_CONFIRMED_IN_TRADOS = {"Translated", "ApprovedTranslation", "ApprovedSignOff"}


def finished_segments(unit: Element) -> Iterator[tuple[str, str]]:
    """`unit` is a `trans-unit`, or a `segment` of version 2. A side may be empty."""
    parts = {local_name(child): child for child in unit}
    if not {"source", "target"} <= parts.keys() or not _is_finished(unit, parts["target"]):
        return
    sources = _segments(parts["seg-source"]) if "seg-source" in parts else {}
    targets = _segments(parts["target"])
    if not (sources and targets):
        # Without the source's segments, a part of the target has nothing to pair with.
        if all(text.strip() for text in targets.values()):
            yield text_of(parts["source"]), text_of(parts["target"])
        return
    unconfirmed = {
        # Trados writes a segment that was split as `1 a` here, and as `1_x0020_a` in the text.
        segment.get("id", "").replace(" ", "_x0020_")
        for segment in parts.get("seg-defs", ())
        if segment.get("conf") not in _CONFIRMED_IN_TRADOS
    }
    for mid, source in sources.items():
        if mid not in unconfirmed:
            yield source, targets.get(mid, "")


def _is_finished(unit: Element, target: Element) -> bool:
    state = target.get("state") or unit.get("state") or ""
    origin, approved = target.get("state-qualifier", ""), unit.get("approved")
    if approved == "no" or _UNFINISHED.fullmatch(state) or origin.startswith("rejected"):
        return False
    # A suggestion keeps its qualifier after a person has accepted it.
    is_accepted = approved == "yes" or state in ("final", "signed-off")
    return is_accepted or not _SUGGESTED.fullmatch(origin)


def _segments(side: Element) -> dict[str, str]:
    return {
        mark.get("mid", str(index)): text_of(mark)
        for index, mark in enumerate(e for e in side.iter() if e.get("mtype") == "seg")
    }
