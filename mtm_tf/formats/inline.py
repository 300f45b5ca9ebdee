"""The text of an element of TMX, XLIFF or TBX, without its inline markup."""

import re
from xml.etree.ElementTree import Element

# They hold the original file's markup, not text.
_CODES = {"bpt", "ept", "ph", "it", "ut"}
_BREAK_TYPE = re.compile(r"(?:.*[-:])?(?:lb|pb|cb|br|tab|break)", re.IGNORECASE)
_BREAK_CODE = re.compile(
    r"\s+|\\[nrt]|&nbsp;|\\line ?|</?(?:\w+:)?(?:br|tab|p|li)\b.*", re.I | re.S
)


def local_name(element: Element) -> str:
    """The tag without its namespace."""
    return element.tag.rpartition("}")[2]


def text_of(element: Element) -> str:
    return (element.text or "") + "".join(_inline(child) + (child.tail or "") for child in element)


def _inline(element: Element) -> str:
    name = local_name(element)
    if element.get("mtype") == "x-sdl-deleted":
        return ""
    if name in _CODES or not (element.text or len(element)):
        return " " if name == "cp" or _is_break(element) else ""
    return text_of(element)


def _is_break(code: Element) -> bool:
    """Whether the code stands for a line break or a tab, which parts two words."""
    kinds = (code.get(name, "") for name in ("ctype", "type", "subType"))
    originals = code.text or "", code.get("equiv-text", ""), code.get("equiv", "")
    return any(map(_BREAK_TYPE.fullmatch, kinds)) or any(map(_BREAK_CODE.fullmatch, originals))
