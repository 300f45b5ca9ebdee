"""Sentence templates whose slots may name a grammatical case: `{x} {y:inessive} gertatzen da.`"""

import re
from dataclasses import dataclass
from pathlib import Path
from string import Formatter
from typing import Any

from mtm_tf.config.settings import read_yaml
from mtm_tf.errors import MtmError
from mtm_tf.formats.pairs import Pair
from mtm_tf.languages import Languages, rules_of

type Templates = dict[str, list[Pair]]  # by relation


@dataclass(frozen=True)
class _Slot:
    term: str
    language: str

    def __format__(self, case: str) -> str:
        return rules_of(self.language).cases[case](self.term) if case else self.term


def fill(template: str, language: str, **terms: str) -> str:
    sentence = template.format(**{name: _Slot(term, language) for name, term in terms.items()})
    # A term such as pH or mRNA keeps its case.
    return sentence[0].upper() + sentence[1:] if sentence.split()[0].islower() else sentence


def relation_key(name: str) -> str:
    """Equal for `Procedure site - Direct` and `procedure_site_direct`."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def read_templates(path: str | Path | None, languages: Languages) -> Templates:
    """A file laid out like the packaged `relations.yaml`, which is the default."""
    path, templates = path or _packaged_templates(languages), {}
    for relation, entries in read_yaml(path).items():
        place = f"{path}, {relation}"
        templates[relation_key(str(relation))] = [
            (_checked(entry, languages.source, place), _checked(entry, languages.target, place))
            for entry in (entries if isinstance(entries, list) else [entries])
        ]
    return {relation: pairs for relation, pairs in templates.items() if pairs}


def _packaged_templates(languages: Languages) -> Path:
    path = Path(__file__).with_name("relations.yaml")
    first_template = next(iter(read_yaml(path).values()))[0]
    if {rules_of(code).code for code in languages} != first_template.keys():
        known = " and ".join(first_template)
        raise MtmError(f"The packaged templates are for {known}. Give templates for {languages}.")
    return path


def _checked(entry: Any, language: str, place: str) -> str:
    sentences = entry if isinstance(entry, dict) else {}
    if not isinstance(
        template := sentences.get(language, sentences.get(rules_of(language).code)), str
    ):
        raise MtmError(f'{place}: each template needs a sentence, in quotes, under "{language}".')
    try:
        slots = {
            (name, case) for _, name, case, _ in Formatter().parse(template) if name is not None
        }
    except ValueError:
        raise MtmError(f"{place}: a brace is not closed.") from None
    if {name for name, _ in slots} != {"x", "y"}:
        raise MtmError(f"{place}: a sentence must have the slots {{x}} and {{y}}, and no others.")
    known = rules_of(language).cases
    if unknown := [case for _, case in slots if case and case not in known]:
        raise MtmError(f"{place}: {language} has no case '{unknown[0]}'.")
    return template
