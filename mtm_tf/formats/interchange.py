"""Pairs from the files that translators' tools exchange: TMX, XLIFF, TBX and PO."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import product
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from mtm_tf.errors import MtmError
from mtm_tf.formats.archives import open_bytes
from mtm_tf.limits import NESTING, too_deep

XML_FORMATS = ".tmx", ".xlf", ".xliff", ".tbx"
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# Inline elements that hold the original file's markup, not text.
_CODES = {"bpt", "ept", "ph", "it", "ut"}
# XLIFF's states for a target that nobody has stood behind.
_UNFINISHED = re.compile(r"new|initial|rejected|unreviewed|needs-.*")
_DISCOURAGED = re.compile(r"deprecated|superseded|notRecommended|obsolete")


def read_xml(path: str, source: str, target: str) -> Iterator[tuple[str, str]]:
    """Entries that lack either language are skipped. No entity is expanded, and no DTD fetched."""
    declared: tuple[str | None, str | None] = None, None
    seen: set[str | None] = set()
    found, depth = False, 0
    try:
        with open_bytes(path) as file:
            for event, element in iterparse(file, ("start", "end")):
                tag, attribute = _tag(element), element.attrib.get
                depth += 1 if event == "start" else -1
                if depth > NESTING:
                    raise too_deep(path)
                if event == "start":
                    if first := attribute("source-language") or attribute("srcLang"):
                        declared = first, attribute("target-language") or attribute("trgLang")
                    continue
                if tag == "tu":
                    sides = _by_language(element, {"tuv"}, "seg")
                elif tag in ("termEntry", "conceptEntry"):
                    sides = _by_language(element, {"langSet", "langSec"}, "term")
                elif tag in ("trans-unit", "segment"):
                    sides = _xliff_sides(element, declared, source, target)
                else:
                    continue
                seen.update(language for language, _ in sides)
                sources, targets = (_texts_in(language, sides) for language in (source, target))
                # A term base lists synonyms. Elsewhere, further versions are other regions'.
                most = None if tag.endswith("Entry") else 1
                for pair in product(sources[:most], targets[:most]):
                    found = True
                    yield pair
                element.clear()
    except DefusedXmlException:
        raise MtmError(f"{path} declares XML entities, which are not read.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise MtmError(f"{path} is not valid XML: {error}.") from None
    if not found:
        has = ", ".join(sorted(filter(None, seen))) or "none"
        raise MtmError(f"{path} has no finished {source}-{target} pair. Its languages: {has}.")


def read_po(path: str, source: str, target: str) -> Iterator[tuple[str, str]]:
    """Fuzzy and untranslated messages are skipped. A catalogue in `source` is read backwards."""
    from babel.messages import pofile

    with open_bytes(path) as stored:
        content = stored.read()
    try:
        file = io.BytesIO(content.removeprefix("\N{BOM}".encode()))
        catalogue = pofile.read_po(file, ignore_obsolete=True, abort_invalid=True)
    except pofile.PoFileError as error:
        raise MtmError(f"{path}, line {error.lineno + 1}: not valid PO.") from None
    except (ValueError, LookupError):
        raise MtmError(f"{path} is not a PO file in the encoding that it declares.") from None
    language = catalogue.locale_identifier or target
    if not (_is(language, target) or _is(language, source)):
        raise MtmError(f"{path} is a catalogue for {language}, not {source} or {target}.")
    for message in catalogue:
        if message.id and not message.fuzzy:
            # Which further form is a plural's translation depends on the language.
            first, second = (
                s if isinstance(s, str) else (s or [""])[0] for s in (message.id, message.string)
            )
            if second:
                yield (first, second) if _is(language, target) else (second, first)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _is(code: str | None, language: str) -> bool:
    """`es-ES` and `es_AR` are `es`."""
    return bool(re.fullmatch(rf"{re.escape(language)}([-_].*)?", code or "", re.IGNORECASE))


def _texts_in(language: str, sides: Iterable[tuple[str | None, str]]) -> list[str]:
    ranked = sorted(sides, key=lambda side: (side[0] or "").casefold() != language.casefold())
    return [text for code, text in ranked if _is(code, language) and text.strip()]


def _text(element: Element) -> str:
    inner = (("" if _tag(e) in _CODES else _text(e)) + (e.tail or "") for e in element)
    return (element.text or "") + "".join(inner)


def _by_language(entry: Element, groups: set[str], leaf: str) -> list[tuple[str | None, str]]:
    def is_discouraged(item: Element) -> bool:
        return any(_DISCOURAGED.search(e.text or "") for e in item.iter() if _tag(e) == "termNote")

    return [
        (group.get(_XML_LANG) or group.get("lang"), _text(element))
        for group in entry
        if _tag(group) in groups
        for item in group
        if not is_discouraged(item)
        for element in item.iter()
        if _tag(element) == leaf
    ]


def _xliff_sides(
    unit: Element, declared: tuple[str | None, str | None], source: str, target: str
) -> list[tuple[str | None, str]]:
    parts = {_tag(child): child for child in unit}
    if not {"source", "target"} <= parts.keys():
        return []
    if _UNFINISHED.fullmatch(parts["target"].get("state") or unit.get("state") or ""):
        return []
    first = declared[0] or source
    second = (
        declared[1] or parts["target"].get(_XML_LANG) or (source if _is(first, target) else target)
    )
    return [(first, _text(parts["source"])), (second, _text(parts["target"]))]
