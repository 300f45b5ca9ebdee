"""Translating a sentence anew with a glossary's terms in it, where no edit could put them in."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from operator import and_

from mtm_tf.translation.edits import Wording
from mtm_tf.translation.missing_terms import MissingTerm, Translated
from mtm_tf.translation.own_words import counted, is_short

_STEM = 4


def source_showing(source: str, terms: Sequence[MissingTerm], shown: Callable[[str], str]) -> str:
    """With `shown(translation)` in the place of each term."""
    for each in reversed(terms):
        source = source[: each.term.start] + shown(each.target) + source[each.term.end :]
    return source


def keeps_the_rest(
    draft: str, new: str, terms: Sequence[MissingTerm], translated: Translated
) -> bool:
    """Whether `new` has each word of `draft` that the model also wrote without the terms, and no
    word of its own but short ones and other forms."""
    texts = draft, *(translated[term.probes.without] for term in terms)
    lost = reduce(and_, map(_words, texts)).keys() - _words(new).keys()
    known = {word[:_STEM] for text in (draft, *(t.target for t in terms)) for word in _words(text)}
    return not lost and all(is_short(word) or word[:_STEM] in known for word in _words(new))


def _words(text: str) -> Counter[str]:
    return counted([word for word in Wording(text).words if word[0].isalnum()])
