"""The checks that choose among a sentence's candidates, as graph operations."""

from typing import NamedTuple

import tensorflow as tf

from mtm_tf.checks.quantities import Quantities, Reader
from mtm_tf.checks.quantities.matching import Facts, unanswered
from mtm_tf.text.graph_rewriting import Parts, holds, rewrite
from mtm_tf.text.rewriting import marks


class QuantityFaults(NamedTuple):
    """Whether each candidate loses, changes or invents one. `[N, K]`."""

    in_digits: tf.Tensor
    in_words: tf.Tensor


def quantity_faults(
    sources: tf.Tensor, candidates: tf.Tensor, quantities: Quantities
) -> QuantityFaults:
    """From `[N]` sources and their `[N, K]` candidates."""
    given = _facts(tf.repeat(sources, candidates.shape[1]), quantities.source, "s")
    made = _facts(tf.reshape(candidates, [-1]), quantities.target, "t")
    facts, pairs, in_digits = tf.nest.map_structure(lambda *x: tf.concat(x, axis=0), given, made)
    is_fault, _ = unanswered(facts, _count)

    def any_of_pair(flags: tf.Tensor) -> tf.Tensor:
        counts = tf.math.unsorted_segment_sum(tf.cast(flags, tf.int32), pairs, tf.size(candidates))
        return tf.reshape(counts > 0, tf.shape(candidates))

    return QuantityFaults(any_of_pair(is_fault & in_digits), any_of_pair(is_fault & ~in_digits))


def marked_quantities(texts: tf.Tensor, reader: Reader) -> Parts:
    marked = rewrite(texts, reader.finding)
    return Parts(tf.strings.regex_replace(marked, marks("»"), marks("«")), marks("«"))


def _facts(texts: tf.Tensor, reader: Reader, side: str) -> tuple[Facts, tf.Tensor, tf.Tensor]:
    """With each fact's row in `texts`, and whether its quantity has digits."""
    found = marked_quantities(rewrite(texts, reader.clearing), reader)
    distinct, places = tf.unique(found.inner)
    read = tf.gather(rewrite(distinct, reader.reading), places)
    split = tf.raw_ops.StringSplitV2(input=read, sep="")
    quantity, rows = split.indices[:, 0], tf.gather(found.rows, split.indices[:, 0])
    keys = tf.strings.as_string(rows) + " " + tf.strings.substr(split.values, 1, -1)
    facts = Facts(
        sign=tf.strings.substr(split.values, 0, 1),
        key=keys,
        group=tf.strings.regex_replace(keys, "=.*", ""),
        side=tf.fill(tf.shape(keys), side),
    )
    return facts, rows, tf.gather(holds(found.inner, marks("⟨")), quantity)


def _count(flags: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    distinct, places = tf.unique(labels)
    counts = tf.math.unsorted_segment_sum(tf.cast(flags, tf.int32), places, tf.size(distinct))
    return tf.gather(counts, places)
