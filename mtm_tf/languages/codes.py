"""One spelling for a language's many codes and names, from Babel's copy of CLDR."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

# They name a side, though `src` is also the code of a Sardinian dialect.
_PRIVATE = frozenset({"src", "tgt", "trg", "source", "target"})
# Their names for other languages are always understood. Reading all of CLDR takes half a second.
_NAMING_LANGUAGES = "en", "es", "eu", "de", "fr", "it", "pt", "ca"
_NAMES_THAT_CLDR_LACKS = {
    "es": ("castellano", "castilian", "castellà", "espainiera", "espainola", "gaztelera"),
    "eu": ("vasco", "vascuence", "eusquera"),
}
_TAG = re.compile(
    r"(?P<language>[a-z]{2,3})(?:-(?P<script>[a-z]{4}))?(?:-(?P<region>[a-z]{2}|\d{3}))?"
    r"(?:-(?P<variant>[a-z\d-]+))?"
)
_NAME_AND_REGION = re.compile(r"(?P<name>[^()]+)\((?P<region>[^()]+)\)")


class _Tag(NamedTuple):
    language: str
    script: str = ""
    region: str = ""
    variant: str = ""

    def __str__(self) -> str:
        return "-".join(filter(None, self))


def normalise(code: str) -> str:
    """`es` for `spa` or `Gaztelania`, and `es-ES` for `ES_es`. A private code stays as it is."""
    return str(_parse(code))


def bare_code(code: str) -> str:
    """Without a script or a region: `es` for `ES-es`."""
    return _parse(code).language


def english_name(code: str) -> str | None:
    """`Spanish` for any spelling of it, and `None` for a private code."""
    return _locale_data("en")["languages"].get(bare_code(code))


def language_named(text: str, also_in: Iterable[str] = ()) -> str | None:
    """The normalised code, if `text` is a code or name that CLDR knows in every part.

    Args:
        text: Any text, such as a column's heading.
        also_in: Further languages whose names for languages are understood.
    """
    english = _locale_data("en")
    tag = _from_code(text) or _from_name(text, (*map(bare_code, also_in), *_NAMING_LANGUAGES))
    if tag is None:
        return None
    parts = zip(
        (tag.script, tag.region, tag.variant.upper()),
        (english["scripts"], english["territories"], english["variants"]),
        strict=True,
    )
    return str(tag) if all(part in known for part, known in parts if part) else None


@lru_cache(maxsize=1024)
def closeness(found: str, wanted: str) -> int:
    """How well text in `found` serves for `wanted`: 2 if equal, 1 if one only says more, else 0.

    `es` and `es-AR` serve for each other. `pt-BR` and `pt-PT` do not, nor `zh-TW` and `zh-Hans`.
    """
    first, second = _parse(found), _parse(wanted)
    if str(first).casefold() == str(second).casefold():
        return 2
    if first.language != second.language:
        return 0
    if first.script or second.script:
        first, second = _with_script(first), _with_script(second)
    return int(all(a == b for a, b in zip(first, second, strict=True) if a and b))


@lru_cache(maxsize=1024)
def _parse(code: str) -> _Tag:
    tag = _from_code(code)
    could_be_name = len(code) > 3 or not code.isascii()
    if tag is None and could_be_name and code.casefold() not in _PRIVATE:
        tag = _from_name(code, _NAMING_LANGUAGES) or _from_code(_own_names().get(_key(code), ""))
    return tag or _Tag(code)


def _from_code(code: str) -> _Tag | None:
    # POSIX locales end in an encoding or a modifier: es_ES.UTF-8, ca@valencia.
    plain = re.sub(r"\.utf-?8", "", code.strip().lower())
    match = _TAG.fullmatch(re.sub("[_@]", "-", plain.replace("@latin", "-latn")))
    if match is None or match["language"] in _PRIVATE:
        return None
    language, script, region, variant = match.groups("")
    tag = _Tag(language, script.title(), region.upper(), variant)
    if alias := _cldr("language_aliases").get(language):
        # An alias may say more than a language: prs is fa_AF.
        meant = _from_code(alias) or tag
        return _Tag(meant.language, tag.script or meant.script, tag.region or meant.region, variant)
    return tag if language in _locale_data("en")["languages"] else None


def _from_name(name: str, naming_languages: Iterable[str]) -> _Tag | None:
    with_region = _NAME_AND_REGION.fullmatch(name.strip())
    for naming in naming_languages:
        languages = _codes_by_name(naming, "languages")
        if code := languages.get(_key(name)):
            return _from_code(code)
        # Spanish (Mexico), or Chinese (Traditional).
        if with_region and (code := languages.get(_key(with_region["name"]))):
            detail = _key(with_region["region"])
            for kind in "scripts", "territories":
                if subtag := _codes_by_name(naming, kind).get(detail):
                    return _from_code(f"{code}-{subtag}")
    return None


def _with_script(tag: _Tag) -> _Tag:
    """A region may imply a script: zh-TW is Hant."""
    if tag.script or not tag.region:
        return tag
    likely = _cldr("likely_subtags")
    full = _from_code(likely.get(f"{tag.language}_{tag.region}") or likely.get(tag.language, ""))
    return tag._replace(script=full.script) if full else tag


def _key(name: str) -> str:
    """Equal whatever the case and accents."""
    letters = unicodedata.normalize("NFD", name.strip().casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def _codes_by_name(naming_language: str, kind: str) -> dict[str, str]:
    codes = {_key(name): code for code, name in _locale_data(naming_language).get(kind, {}).items()}
    if kind == "languages":
        codes |= {_key(n): code for code, names in _NAMES_THAT_CLDR_LACKS.items() for n in names}
    return codes


@cache
def _own_names() -> dict[str, str]:
    """Each language by what it calls itself."""
    from babel.localedata import locale_identifiers

    codes = sorted(code for code in locale_identifiers() if len(code) == 2)
    return {_key(name): c for c in codes if (name := _locale_data(c)["languages"].get(c))}


@cache
def _locale_data(language: str) -> Mapping[str, Any]:
    # Late, so that `mtm --help` does not wait for it.
    from babel import Locale, localedata

    if not (language.isalpha() and localedata.exists(language)):
        return {}
    locale = Locale(language)
    kinds = "languages", "scripts", "territories", "variants"
    return {kind: dict(getattr(locale, kind)) for kind in kinds}


def _cldr(table: Any) -> Mapping[str, str]:
    from babel.core import get_global

    return get_global(table)
