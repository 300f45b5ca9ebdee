"""Choosing among a sentence's candidates, with graph operations that a SavedModel can carry.

The best that keeps the source's quantities and spans comes first. If each changes a quantity in
digits, the sentence is translated again clause by clause. A clause that still fails is translated
around its quantities, which are written in the target's way where they stood.
"""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from mtm_tf.checks.quantities import Quantities, as_written
from mtm_tf.layers.tensors import IMPOSSIBLE
from mtm_tf.text.graph_rewriting import holds, outside, rewrite
from mtm_tf.text.rewriting import marks
from mtm_tf.text.sentence_ends import CUT
from mtm_tf.text.spans import SPAN
from mtm_tf.translation.faults import marked_quantities, quantity_faults
from mtm_tf.translation.outputs import Outputs

_CLAUSE_MARK = r"\s*(?:[;()]|[,:] )\s*"
# A part that starts with this mark is final.
_KEPT = "\x14"


class _Pieces(NamedTuple):
    sources: tf.Tensor
    text: tf.Tensor  # the text that each is part of
    pending: tf.Tensor
    outputs: Outputs


def translate_with_retries(
    sentences: tf.RaggedTensor,
    translate: Callable[[tf.Tensor, tf.Tensor], Outputs],
    quantities: Quantities | None,
    n_best: int,
) -> Outputs:
    """`translate` gets pieces, and the row of `sentences` that each is from. It may give more than
    `n_best` candidates to choose from. Without `quantities`, numbers are left as it wrote them."""

    def attempt(is_retry: tf.Tensor, pieces: _Pieces) -> tuple[tf.Tensor, _Pieces]:
        rows = tf.where(pieces.pending)
        sources = tf.gather_nd(pieces.sources, rows)
        new = translate(sources, tf.gather_nd(pieces.text, rows))
        fitted = tf.where(is_retry, fit_into_sentence(new.translations, sources), new.translations)
        best, failed = _best(sources, new._replace(translations=fitted), quantities, n_best)
        outputs = tf.nest.map_structure(
            lambda old, new: tf.tensor_scatter_nd_update(old, rows, new), pieces.outputs, best
        )
        pending = tf.tensor_scatter_nd_update(pieces.pending, rows, failed)
        pieces = pieces._replace(pending=pending, outputs=outputs)
        return tf.constant(True), _divide(pieces, quantities) if quantities else pieces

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
    joined = tf.strings.unsorted_segment_join(translations, pieces.text, count)
    return Outputs(
        # Scripts with these stops put no space between sentences.
        tf.strings.regex_replace(joined, "([。！？]) ", r"\1"),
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


def _best(
    sources: tf.Tensor, candidates: Outputs, quantities: Quantities | None, n_best: int
) -> tuple[Outputs, tf.Tensor]:
    """The `n_best` with the least grave faults, and whether to try each source again."""
    faults, failed = [candidates.forced > 0], tf.zeros_like(sources, tf.bool)
    impossible = candidates.scores <= IMPOSSIBLE
    if quantities:
        in_digits, in_words = quantity_faults(sources, candidates.translations, quantities)
        faults += [in_words, in_digits]
        # Without a digit in the source, there is nothing to translate around.
        failed = holds(sources, r"\pN") & tf.reduce_all(in_digits | impossible, axis=1)
    gravity = sum(
        2**rank * tf.cast(each, tf.int32) for rank, each in enumerate([*faults, impossible])
    )
    order = tf.argsort(gravity, stable=True)[:, :n_best]
    return Outputs(*(tf.gather(each, order, batch_dims=1) for each in candidates)), failed


def _divide(pieces: _Pieces, quantities: Quantities) -> _Pieces:
    """Replaces each pending piece by smaller ones."""
    failed = tf.where(pieces.pending, pieces.sources, "")
    clauses = outside(
        failed, SPAN, lambda t: tf.strings.regex_replace(t, _CLAUSE_MARK, rf"{CUT}\0{CUT}")
    )
    around = outside(failed, SPAN, lambda texts: _around_quantities(texts, quantities))
    divided = tf.where(clauses == failed, around, clauses)
    # What cannot be divided keeps the model's best, and the checks will flag it.
    is_divided = divided != failed
    parts = tf.strings.split(tf.where(is_divided, divided, pieces.sources), CUT)

    old, is_divided = tf.nest.map_structure(
        lambda x: tf.gather(x, parts.value_rowids()), (pieces, is_divided)
    )
    is_kept = holds(parts.values, _KEPT)
    sources = tf.strings.regex_replace(parts.values, _KEPT, "")
    fresh = _verbatim(sources, old.outputs.scores.shape[1])
    fresh = fresh._replace(forced=fresh.forced + tf.cast(is_kept, tf.float32)[:, None])
    outputs = tf.nest.map_structure(
        lambda fresh, kept: tf.where(is_divided[:, None], fresh, kept), fresh, old.outputs
    )
    return _Pieces(sources, old.text, is_divided & ~is_kept, outputs)


def _around_quantities(texts: tf.Tensor, quantities: Quantities) -> tf.Tensor:
    found = marked_quantities(texts, quantities.source)
    written = marks("«") + rewrite(found.inner, quantities.writing) + marks("»")
    marked = found.joined(tf.where(holds(found.inner, marks("⟨")), written, found.inner))
    marked = rewrite(rewrite(marked, quantities.dropping_endings), as_written)
    # With the letters and signs that touch it, which a model would drop.
    touching = r"[^\s\pL«»]*"
    pattern = marks(rf"({touching})«([^»]*)»([\p{{Lu}}\p{{Ll}}]*{touching})")
    return tf.strings.regex_replace(marked, pattern, rf"{CUT}{_KEPT}\1\2\3{CUT}")


def _verbatim(sources: tf.Tensor, n_best: int) -> Outputs:
    zeros = tf.zeros([tf.size(sources), n_best])
    return Outputs(tf.stack([sources] * n_best, axis=1), zeros, zeros, zeros, zeros)
