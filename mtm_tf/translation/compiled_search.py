"""The search of a batch as one XLA program, compiled for a few shapes only."""

import tensorflow as tf

from mtm_tf.layers.fixed_shapes import filled_rows, rounded_up, widened
from mtm_tf.search.batch import BatchSearch
from mtm_tf.search.hints import Hints
from mtm_tf.search.hypotheses import Hypotheses

# A GPU takes hardly longer for a full batch than for a small one, so rows have only two sizes.
_FEW_ROWS = 8


class CompiledSearch:
    """Takes a `BatchSearch`'s arguments, for at most `most_rows` sentences."""

    def __init__(self, search: BatchSearch, most_rows: int) -> None:
        self._compiled = tf.function(search.__call__, jit_compile=True, autograph=False)
        self._most_rows = most_rows

    def __call__(
        self,
        source: tf.Tensor,
        mask: tf.Tensor,
        limits: tf.Tensor,
        seed: tf.Tensor,
        kernel: tf.Tensor,
        hints: Hints | None = None,
    ) -> Hypotheses:
        count, few = tf.size(limits), min(_FEW_ROWS, self._most_rows)
        rows = filled_rows(count, tf.where(count <= few, few, self._most_rows))
        source, mask = widened(source, mask, rounded_up(tf.shape(mask)[1]))
        batch = [tf.gather(each, rows) for each in (source, mask, limits)]
        if hints:
            more = rounded_up(tf.shape(hints.tokens)[1]) - tf.shape(hints.tokens)[1]
            hints = Hints(*(tf.pad(tf.gather(each, rows), [[0, 0], [0, more]]) for each in hints))
        tokens, lengths, scores = self._compiled(*batch, seed, kernel, hints)
        return Hypotheses(
            tokens[:count, :, : tf.reduce_max(limits)], lengths[:count], scores[:count]
        )
