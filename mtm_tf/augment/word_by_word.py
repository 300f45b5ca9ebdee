"""Backtranslation by rule.

A small reverse model drops and invents words, and a model that learns from it does the same. Rules
give a poor source, but every word of the target is in it.
"""

from collections.abc import Iterator, Sequence

from mtm_tf.errors import MtmError
from mtm_tf.formats.pairs import Pair
from mtm_tf.languages import Languages, rules_of
from mtm_tf.text.lexicon import Lexicon


def has_rules(languages: Languages) -> bool:
    return rules_of(languages.source).code in rules_of(languages.target).rough_translators


def require_rules(languages: Languages) -> None:
    if not has_rules(languages):
        raise MtmError(f"The lexicon is for {languages}, and no word-by-word rules go that way.")


def backtranslate(sentences: Sequence[str], lexicon: Lexicon, seed: int = 0) -> Iterator[Pair]:
    """Pairs for the direction opposite to the lexicon's, with `sentences` as their targets."""
    require_rules(lexicon.languages)
    translate = rules_of(lexicon.target_lang).rough_translators[rules_of(lexicon.source_lang).code]
    return zip(translate(sentences, lexicon.by_stem, seed), sentences, strict=True)
