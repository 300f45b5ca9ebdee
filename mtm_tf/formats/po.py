"""Pairs from gettext's PO catalogues."""

import re
from collections.abc import Iterator
from typing import Any

from mtm_tf.errors import MtmError
from mtm_tf.formats.archives import open_bytes
from mtm_tf.formats.direction import in_checked_direction, warn_once
from mtm_tf.languages import Languages
from mtm_tf.languages.codes import bare_code, closeness
from mtm_tf.languages.direction import looks_like

_MESSAGES_JUDGED = 200
# polib would end a line at each of these.
_FALSE_LINE_ENDS = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")


def read_po(path: str, languages: Languages) -> Iterator[tuple[str, str]]:
    """Fuzzy and untranslated messages are skipped. A catalogue in the source is read backwards."""
    catalogue = _parse(path)
    # Which further form is a plural's translation depends on the language.
    messages = [
        (entry.msgid, entry.msgstr or entry.msgstr_plural.get(0, ""))
        for entry in catalogue
        if not (entry.fuzzy or entry.obsolete)
    ]
    pairs = [pair for pair in messages if all(pair)]
    if not pairs:
        raise MtmError(f"{path} has no finished translation.")
    language = catalogue.metadata.get("Language") or catalogue.metadata.get("X-Poedit-Language")
    if not language:
        _check_original(path, catalogue, languages.source)
        return in_checked_direction(iter(pairs), languages, path, "Give it a Language header.")

    as_source, as_target = (closeness(language, wanted) for wanted in languages)
    if not (as_source or as_target):
        raise MtmError(f"{path} is a catalogue for {language}, not {' or '.join(languages)}.")
    is_backwards = as_source > as_target
    _check_original(path, catalogue, languages.target if is_backwards else languages.source)
    return iter([(second, first) for first, second in pairs] if is_backwards else pairs)


def _check_original(path: str, catalogue: Any, wanted: str) -> None:
    """Few catalogues name the language that they translate from. Nearly always it is English."""
    if original := catalogue.metadata.get("X-Source-Language"):
        # Qt writes C for a program's own strings.
        if not closeness("en" if original == "C" else original, wanted):
            raise MtmError(f"{path} is translated from {original}, not {wanted}.")
        return
    if bare_code(wanted) == "en":
        return
    advice = f"If they are {wanted}, say so in an X-Source-Language header."
    if looks_like((entry.msgid for entry in catalogue[:_MESSAGES_JUDGED]), "en", wanted):
        raise MtmError(f"{path}: by their spelling its msgids are English, not {wanted}. {advice}")
    warn_once(f"{path} does not name the language of its msgids. {advice}")


def _parse(path: str) -> Any:
    # Late, because most files are not catalogues.
    import polib

    with open_bytes(path) as file:
        content = file.read()
    # The line feed keeps polib from taking the content for a file's name.
    encoding = polib.detect_encoding(content + b"\n")
    try:
        text = content.decode(encoding)
    except UnicodeError, LookupError:
        raise MtmError(f"{path} is not in {encoding}, the encoding that it declares.") from None
    try:
        return polib.pofile(_FALSE_LINE_ENDS.sub(" ", text) + "\n", encoding=encoding)
    except (OSError, ValueError, LookupError) as error:
        line = re.search(r"\(line (\d+)\)", str(error))
        raise MtmError(f"{path}{f', line {line[1]}' if line else ''}: not valid PO.") from None
