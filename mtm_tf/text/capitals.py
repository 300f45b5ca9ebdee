"""A sentence in capitals is shown to a model in ordinary case, or the model would only copy it."""

import tensorflow as tf

from mtm_tf.text.graph_rewriting import Parts, holds
from mtm_tf.text.subwords import Subwords

_WORD = "\x12"
# A heading has a word too long for an acronym, or three words in a row.
_WORDS = r"\p{Lu}{7}|\p{Lu}{2},? \p{Lu}+,? \p{Lu}{2}"
_ACRONYM = r"[^AEIOUY\x{80}-\x{10FFFF}]+|.*\pN.*"


def in_capitals(sentences: tf.Tensor) -> tf.Tensor:
    return holds(sentences, _WORDS) & ~holds(sentences, r"[^\P{Ll}ß]")


def in_ordinary_case(sentences: tf.Tensor, subwords: Subwords) -> tf.Tensor:
    """Each word takes the case in which the vocabulary spells it shortest: NATO, Wetter, heute."""
    marked = tf.strings.regex_replace(sentences, r"[\pL\pN]+", rf"{_WORD}\0{_WORD}")
    parts = Parts(marked, _WORD)
    upper, lower = parts.inner, tf.strings.lower(parts.inner, "utf-8")
    titled = _first(upper) + tf.strings.regex_replace(lower, "^.", "")
    forms = tf.stack([lower, titled, upper], axis=1)
    lengths = tf.reshape(subwords.encode(tf.reshape(forms, [-1])).row_lengths(), [-1, 3])
    shortest = tf.gather(forms, tf.argmin(lengths * 3 + [0, 1, 2], axis=1), batch_dims=1)
    cased = parts.joined(tf.where(tf.strings.regex_full_match(upper, _ACRONYM), upper, shortest))
    return _first(sentences) + tf.strings.regex_replace(cased, r"^\PL*\pL", "")


def _first(texts: tf.Tensor) -> tf.Tensor:
    """Up to the first letter."""
    return tf.strings.regex_replace(texts, r"(?s)^(\PL*\pL)?.*", r"\1")
