"""Terms that are not to be translated. Each is made a placeholder for the time of a translation."""

import re
import unicodedata
from collections.abc import Sequence

import tensorflow as tf

from mtm_tf.languages import rules_of
from mtm_tf.text.graph_rewriting import outside
from mtm_tf.text.sentences import normalise
from mtm_tf.text.spans import SPAN

# Unicode keeps this character for a program's own use, so no text has it.
_START, _END = "{{\ufdd0", "\ufdd0}}"
# In scripts without spaces, such as Chinese, a term may touch other letters.
_NOT_IN_WORD = r"[^\p{Latin}\p{Greek}\p{Cyrillic}\pN\x{FDD0}]"


def as_placeholder(term: str) -> str:
    return _START + term + _END


def mark_terms(texts: tf.Tensor, terms: Sequence[str], language: str) -> tf.Tensor:
    """A term matches whole words in its own case. A case ending follows it after a hyphen."""
    if not terms:
        return texts
    # Of several alternatives that match, the first is taken.
    longest_first = sorted(terms, key=len, reverse=True)
    spelled = "|".join(re.escape(unicodedata.normalize("NFC", term)) for term in longest_first)
    rules = rules_of(language)
    ending = rules.ending if rules.inflects_numbers else ""
    pattern = rf"(^|{_NOT_IN_WORD})({spelled})((?:{ending})?(?:$|{_NOT_IN_WORD}))"

    def mark(parts: tf.Tensor) -> tf.Tensor:
        return tf.strings.regex_replace(parts, pattern, rf"\1{_START}\2{_END}\3")

    # A match takes the space after it, which the next term needs. A second pass finds that one.
    texts = outside(outside(normalise(texts), SPAN, mark), SPAN, mark)
    if ending:
        texts = tf.strings.regex_replace(texts, rf"{re.escape(_END)}(\pL)", rf"{_END}-\1")
    return texts


def unmark_terms(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.regex_replace(texts, f"{re.escape(_START)}|{re.escape(_END)}", "")
