"""Tokens that someone added to a finished tokenizer. They are found before the rest is split."""

import re
from collections.abc import Callable, Mapping

import tensorflow as tf

_EDGE = "\x16"


def tokenize_with_added(
    texts: tf.Tensor, added: Mapping[str, int], tokenize: Callable[[tf.Tensor], tf.RaggedTensor]
) -> tf.RaggedTensor:
    """`[N]` texts to int32 ids. `tokenize` gets each stretch between added tokens as a text."""
    if not added:
        return tokenize(texts)
    longest_first = "|".join(map(re.escape, sorted(added, key=len, reverse=True)))
    texts = tf.strings.regex_replace(texts, _EDGE, " ")
    marked = tf.strings.regex_replace(texts, longest_first, rf"{_EDGE}\0{_EDGE}")
    parts = tf.strings.split(marked, _EDGE)
    # The added tokens come first and are distinct, so each gets its own index.
    indices = tf.unique(tf.concat([list(added), parts.values], axis=0)).idx[len(added) :]
    is_added = indices < len(added)
    ids = tf.gather(list(added.values()), indices[is_added])
    own = tf.RaggedTensor.from_row_lengths(ids, tf.cast(is_added, tf.int64), validate=False)
    others = tokenize(tf.where(is_added, "", parts.values))
    return parts.with_values(tf.concat([own, others], axis=1)).merge_dims(1, 2)
