"""Runs a `Rewriter`'s rules as graph operations, which a SavedModel can carry."""

from collections.abc import Callable, Mapping

import numpy as np
import tensorflow as tf

from mtm_tf.text.rewriting import LookUp, LowerCase, Replace, Rewriter, marks

_EDGE = "\x15"


def rewrite(texts: tf.Tensor, rewriter: Rewriter) -> tf.Tensor:
    """`[N]` strings in and out."""
    for rule in rewriter.rules:
        match rule:
            case Replace(pattern, replacement, only_if):
                replaced = tf.strings.regex_replace(texts, pattern, replacement)
                texts = tf.where(holds(texts, only_if), replaced, texts) if only_if else replaced
            case LookUp(entries):
                texts = _look_up(texts, entries)
            case LowerCase():
                texts = tf.strings.lower(texts, "utf-8")
    return texts


def holds(texts: tf.Tensor, pattern: str) -> tf.Tensor:
    return tf.strings.regex_full_match(texts, f"(?s).*(?:{pattern}).*")


def outside(texts: tf.Tensor, pattern: str, change: Callable[[tf.Tensor], tf.Tensor]) -> tf.Tensor:
    """Applies `change` to the stretches of text between the matches of `pattern`."""
    marked = tf.strings.regex_replace(texts, pattern, rf"{_EDGE}\0{_EDGE}")
    between = Parts(_EDGE + marked + _EDGE, _EDGE)
    return between.joined(change(between.inner))


class Parts:
    """Texts that were split at a mark which comes in pairs, and the parts between each pair."""

    def __init__(self, texts: tf.Tensor, mark: str) -> None:
        # Raw operations, since ragged tensors are slow to trace.
        split = tf.raw_ops.StringSplitV2(input=texts, sep=mark)
        self._all, self._rows, self._count = split.values, split.indices[:, 0], tf.size(texts)
        self._places = tf.where(split.indices[:, 1] % 2 == 1)
        self.inner = tf.gather_nd(self._all, self._places)
        self.rows = tf.gather_nd(self._rows, self._places)

    def before(self) -> tf.Tensor:
        """The text between each part and the one before it."""
        return tf.gather_nd(self._all, self._places - 1)

    def after(self) -> tf.Tensor:
        return tf.gather_nd(self._all, self._places + 1)

    def shares_before(self) -> tf.Tensor:
        """How much of its text, less the parts, goes before each part. From 0 to 1."""
        outer = tf.tensor_scatter_nd_update(self._all, self._places, tf.zeros_like(self.inner))
        lengths = tf.cast(tf.strings.length(outer), tf.float64)
        totals = tf.math.unsorted_segment_sum(lengths, self._rows, self._count)
        starts, totals = (
            tf.gather(x, self.rows) for x in (tf.cumsum(totals, exclusive=True), totals)
        )
        before = tf.gather_nd(tf.cumsum(lengths), self._places) - starts
        return tf.cast(tf.math.divide_no_nan(before, totals), tf.float32)

    def joined(self, inner: tf.Tensor) -> tf.Tensor:
        """The texts, with other parts between the marks and without the marks."""
        parts = tf.tensor_scatter_nd_update(self._all, self._places, inner)
        joined = tf.strings.unsorted_segment_join(parts, self._rows, self._count)
        return tf.ensure_shape(joined, [None])


def _look_up(texts: tf.Tensor, entries: Mapping[str, str]) -> tf.Tensor:
    parts = Parts(texts, marks("§"))
    # The keys come first and are distinct, so each gets its own index. It needs no table resource.
    keys = np.array(list(entries), object)
    wanted = [parts.inner, tf.strings.lower(parts.inner, "utf-8")]
    indices = tf.unique(tf.concat([keys, *wanted], axis=0)).idx[len(keys) :]
    exact, lower = tf.split(tf.minimum(indices, len(keys)), 2)
    values = np.array([*entries.values(), ""], object)
    return parts.joined(tf.gather(values, tf.where(exact < len(keys), exact, lower)))
