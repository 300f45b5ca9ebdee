"""Pairs from the XML files that translators' tools exchange: TMX, XLIFF and TBX.

translate-toolkit would not do: it reads neither `seg-source` nor TBX 3, and loads a file whole.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from mtm_tf.errors import MtmError
from mtm_tf.formats.archives import open_bytes
from mtm_tf.formats.inline import local_name, text_of
from mtm_tf.formats.tbx import usable_terms
from mtm_tf.formats.xliff import finished_segments
from mtm_tf.languages import Languages
from mtm_tf.languages.codes import closeness
from mtm_tf.limits import NESTING, too_deep

XML_FORMATS = ".tmx", ".xlf", ".xliff", ".sdlxliff", ".tbx"
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


class _Version(NamedTuple):
    """An entry in one language. Only a term base has several texts."""

    language: str
    texts: list[str]


def read_xml(path: str, languages: Languages) -> Iterator[tuple[str, str]]:
    """Entries that lack either language are skipped."""
    seen: set[str] = set()
    found = False
    for versions, are_terms in _entries(path, languages):
        seen.update(version.language for version in versions)
        for pair in _pairs(versions, languages, are_terms):
            found = True
            yield pair
    if not found:
        has = ", ".join(sorted(filter(None, seen))) or "none"
        raise MtmError(f"{path} has no finished {languages} pair. Its languages: {has}.")


def _pairs(
    versions: list[_Version], languages: Languages, are_terms: bool
) -> Iterator[tuple[str, str]]:
    filled = [version for version in versions if any(map(str.strip, version.texts))]
    if not (chosen := languages.find_among([version.language for version in filled])):
        return
    # In a term base, other regions' terms are further synonyms.
    spare = [each for index, each in enumerate(filled) if are_terms and index not in chosen]
    sides = []
    for index, wanted in zip(chosen, languages, strict=True):
        regional = (each for each in spare if closeness(each.language, wanted))
        sides.append([t for each in (filled[index], *regional) for t in each.texts if t.strip()])
    yield from product(sides[0], sides[1])


def _entries(path: str, languages: Languages) -> Iterator[tuple[list[_Version], bool]]:
    """Each entry's versions, and whether they are terms."""
    declared = "", ""
    for event, element in _events(path):
        tag, attribute = local_name(element), element.attrib.get
        if event == "start":
            if source := attribute("source-language") or attribute("srcLang"):
                declared = source, attribute("target-language") or attribute("trgLang") or ""
            continue
        if tag == "tu":
            yield [_Version(_language(tuv), _segs(tuv)) for tuv in element], False
        elif tag in ("termEntry", "conceptEntry"):
            yield [_Version(_language(each), usable_terms(each)) for each in element], True
        elif tag in ("trans-unit", "segment"):
            codes = _xliff_languages(element, declared, languages)
            # An unfinished unit still shows which languages the file has.
            for texts in list(finished_segments(element)) or [("", "")]:
                yield [_Version(c, [text]) for c, text in zip(codes, texts, strict=True)], False
        else:
            continue
        element.clear()


def _events(path: str) -> Iterator[tuple[str, Element]]:
    """No entity is expanded, and no DTD fetched."""
    depth = 0
    try:
        with open_bytes(path) as file:
            for event, element in iterparse(file, ("start", "end")):
                depth += 1 if event == "start" else -1
                if depth > NESTING:
                    raise too_deep(path)
                yield event, element
    except DefusedXmlException:
        raise MtmError(f"{path} declares XML entities, which are not read.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise MtmError(f"{path} is not valid XML: {error}.") from None


def _language(element: Element) -> str:
    return element.get(_XML_LANG) or element.get("lang") or ""


def _segs(variant: Element) -> list[str]:
    return [text_of(child) for child in variant if local_name(child) == "seg"][:1]


def _xliff_languages(
    unit: Element, declared: tuple[str, str], wanted: Languages
) -> tuple[str, str]:
    """A file need not declare its target."""
    source = declared[0] or wanted.source
    own = next((_language(child) for child in unit if local_name(child) == "target"), "")
    is_backwards = closeness(source, wanted.target) > closeness(source, wanted.source)
    return source, declared[1] or own or (wanted.source if is_backwards else wanted.target)
