"""Keeping each number, dose, date and code, with graph operations that a SavedModel can carry.

Of a sentence's candidates, the best that neither loses, changes, repeats nor invents one comes
first. If there is none, the sentence is translated again clause by clause. A clause that still
fails is translated around its numbers, which stay where they stood.
"""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from mtm_tf.checks.quantities import CLOSE, OPEN, Quantities, Rule, rewrite
from mtm_tf.layers.tensors import IMPOSSIBLE
from mtm_tf.text.sentences import CUT
from mtm_tf.translation.outputs import Outputs

_CLAUSE_MARK = r"\s*(?:[;()]|[,:] )\s*"
# With the letters and marks that touch it, which a model would drop.
_TOUCHING = rf"[^\s\pL{OPEN}{CLOSE}]*"
_AROUND_QUANTITY = (
    rf"({_TOUCHING}){OPEN}([^{CLOSE}]*){CLOSE}(\pL*{_TOUCHING})",
    rf"{CUT}\1\2\3{CUT}",
)


class _Pieces(NamedTuple):
    sources: tf.Tensor
    text: tf.Tensor  # the text that each is part of
    pending: tf.Tensor
    outputs: Outputs


def translate_keeping_numbers(
    sentences: tf.RaggedTensor,
    translate: Callable[[tf.Tensor, tf.Tensor], Outputs],
    quantities: Quantities,
    n_best: int,
) -> Outputs:
    """`translate` gets pieces, and the row of `sentences` that each is from. It may give more than
    `n_best` candidates to choose from."""

    def attempt(is_retry: tf.Tensor, pieces: _Pieces) -> tuple[tf.Tensor, _Pieces]:
        rows = tf.where(pieces.pending)
        sources = tf.gather_nd(pieces.sources, rows)
        new = translate(sources, tf.gather_nd(pieces.text, rows))
        fitted = tf.where(is_retry, fit_into_sentence(new.translations, sources), new.translations)
        wanted = _signatures(sources, quantities)[:, None]
        made = tf.reshape(_signatures(tf.reshape(fitted, [-1]), quantities), tf.shape(fitted))
        sound = (made == wanted) & (new.scores > IMPOSSIBLE)
        order = tf.argsort(tf.cast(~sound, tf.int32), stable=True)[:, :n_best]
        outputs = tf.nest.map_structure(
            lambda old, new: tf.tensor_scatter_nd_update(
                old, rows, tf.gather(new, order, batch_dims=1)
            ),
            pieces.outputs,
            new._replace(translations=fitted),
        )
        # Without a number in the source, the model may just have written a word in digits.
        failed = _has_digit(sources) & ~tf.reduce_any(sound, axis=1)
        pending = tf.tensor_scatter_nd_update(pieces.pending, rows, failed)
        return tf.constant(True), _divide(
            _Pieces(pieces.sources, pieces.text, pending, outputs), quantities
        )

    sources = sentences.values
    pieces = _Pieces(
        sources,
        sentences.value_rowids(),
        tf.ones_like(sources, tf.bool),
        _verbatim(sources, n_best),
    )
    shapes = tf.nest.map_structure(lambda each: tf.TensorShape([None, *each.shape[1:]]), pieces)
    _, pieces = tf.while_loop(
        lambda _, pieces: tf.reduce_any(pieces.pending),
        attempt,
        (tf.constant(False), pieces),
        (tf.TensorShape([]), shapes),
        parallel_iterations=1,
    )
    translations, *sums = pieces.outputs
    count = sentences.nrows()
    return Outputs(
        tf.strings.unsorted_segment_join(translations, pieces.text, count),
        *(tf.math.unsorted_segment_sum(each, pieces.text, count) for each in sums),
    )


def fit_into_sentence(translations: tf.Tensor, sources: tf.Tensor) -> tf.Tensor:
    """Takes away the capital and the full stop that a model gives to a part of a sentence."""
    sources = sources[:, None]
    first = tf.strings.regex_replace(translations, r"^(\s*.).*", r"\1")
    rest = tf.strings.regex_replace(translations, r"^\s*.", "", replace_global=False)
    capitalised = tf.strings.regex_full_match(translations, r"\s*\p{Lu}(?:\p{Ll}| ).*")
    inner = capitalised & tf.strings.regex_full_match(sources, r"\s*\p{Ll}.*")
    translations = tf.where(inner, tf.strings.lower(first, "utf-8") + rest, translations)
    ends = tf.strings.regex_full_match(sources, r".*[.!?…]\s*")
    return tf.where(
        ends, translations, tf.strings.regex_replace(translations, r" ?\.(\s*)$", r"\1")
    )


def _divide(pieces: _Pieces, quantities: Quantities) -> _Pieces:
    """Replaces each pending piece by smaller ones."""
    sources = pieces.sources
    clauses = tf.strings.regex_replace(sources, _CLAUSE_MARK, rf"{CUT}\0{CUT}")
    around = _rewrite(sources, [*quantities.marking, *quantities.translating, _AROUND_QUANTITY])
    is_last = clauses == sources
    parts = tf.strings.split(
        tf.where(pieces.pending, tf.where(is_last, around, clauses), sources), CUT
    )

    old, is_last = tf.nest.map_structure(
        lambda x: tf.gather(x, parts.value_rowids()), (pieces, is_last)
    )
    outputs = tf.nest.map_structure(
        lambda fresh, kept: tf.where(old.pending[:, None], fresh, kept),
        _verbatim(parts.values, old.outputs.scores.shape[1]),
        old.outputs,
    )
    return _Pieces(
        parts.values, old.text, old.pending & ~(is_last & _has_digit(parts.values)), outputs
    )


def _verbatim(sources: tf.Tensor, n_best: int) -> Outputs:
    zeros = tf.zeros([tf.size(sources), n_best])
    return Outputs(tf.stack([sources] * n_best, axis=1), zeros, zeros, zeros)


def _has_digit(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.regex_full_match(texts, r"(?s).*\pN.*")


def _rewrite(texts: tf.Tensor, rules: list[Rule]) -> tf.Tensor:
    return rewrite(texts, rules, tf.strings.regex_replace)


def _signatures(texts: tf.Tensor, quantities: Quantities) -> tf.Tensor:
    """Equal for texts with the same quantities, in any order."""
    parts = tf.strings.split(_rewrite(texts, [*quantities.marking, (CLOSE, OPEN)]), OPEN)
    found = tf.ragged.boolean_mask(parts, _has_digit(parts))
    keys = _rewrite(tf.strings.lower(found.values, "utf-8"), quantities.canonical)
    return tf.reduce_sum(found.with_values(tf.strings.to_hash_bucket_fast(keys, 2**48)), axis=1)
