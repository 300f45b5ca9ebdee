"""Checking any system's or person's translations."""

from collections.abc import Iterable
from pathlib import Path

from mtm_tf.checks.glossary import Glossary
from mtm_tf.checks.problems import Problems, find_problems
from mtm_tf.errors import MtmError
from mtm_tf.formats.lines import checked_texts
from mtm_tf.languages import Languages


def check(
    sources: Iterable[str],
    translations: Iterable[str],
    *,
    source_lang: str,
    target_lang: str,
    glossary: str | Path | None = None,
) -> list[Problems]:
    """The problems of each translation. One that has any needs review.

    Example:
        check(["Give 1,250 mg."], ["Geben Sie 1,250 mg."], source_lang="en", target_lang="de")

    Args:
        sources: The texts that were translated.
        translations: One for each source.
        source_lang: The code of the sources' language.
        target_lang: The code of the translations' language.
        glossary: A file of terms that the translations must use.
    """
    given, made = list(checked_texts(sources)), list(checked_texts(translations))
    if len(given) != len(made):
        raise MtmError(f"There are {len(given):,} sources and {len(made):,} translations.")
    languages = Languages(source_lang, target_lang)
    terms = Glossary.read(glossary, languages) if glossary else None
    return [find_problems(*pair, languages, terms) for pair in zip(given, made, strict=True)]
