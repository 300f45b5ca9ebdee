"""Beam search with length normalisation and the coverage penalty of Wu et al. (2016)."""

from typing import NamedTuple

import numpy as np
from keras import ops

from mtm_tf.config.schema import SearchConfig
from mtm_tf.layers.kernels import take
from mtm_tf.layers.tensors import IMPOSSIBLE, Tensor
from mtm_tf.search.hypotheses import (
    BLOCK,
    Advance,
    Hypotheses,
    in_blocks,
    take_columns,
    write_token,
)


class Progress(NamedTuple):
    found: Hypotheses  # each sentence's K best finished translations, best first
    done: Tensor  # [R], the same for all rows of a sentence
    prefixes: Tensor  # [R, T]
    log_probs: Tensor  # [R]
    coverage: Tensor  # [R, S]


class Beam:
    """A sentence is done once K translations have ended and no prefix scores above the worst."""

    def __init__(self, end_id: int, config: SearchConfig) -> None:
        self.end_id = end_id
        self.width = config.beam
        self.config = config

    def start(self, source_mask: Tensor, max_length: Tensor) -> Progress:
        rows = ops.shape(source_mask)[0]
        found = Hypotheses.empty(rows, max_length, IMPOSSIBLE)
        return Progress(
            found=found,
            done=ops.zeros((rows,), dtype="bool"),
            prefixes=found.tokens,
            # One live prefix a sentence, or the beam would fill with copies.
            log_probs=ops.where(ops.equal(ops.arange(rows) % self.width, 0), 0.0, IMPOSSIBLE),
            # Padding counts as covered.
            coverage=1 - ops.cast(source_mask, "float32"),
        )

    def advance(
        self, progress: Progress, log_probs: Tensor, attention: Tensor, position: Tensor
    ) -> Advance:
        width = self.width
        if self.config.coverage_penalty:
            progress = progress._replace(
                coverage=progress.coverage + ops.cast(attention, "float32")
            )

        # Of 2K continuations at most K can end, which leaves K to go on.
        log_probs, tokens = _largest(log_probs, 2 * width)  # [R, 2K]
        options = tokens.shape[1]
        totals = ops.reshape(log_probs + progress.log_probs[:, None], [-1, width * options])
        totals, choices = ops.top_k(totals, 2 * width)  # [B, 2K]
        tokens = take_columns(ops.reshape(tokens, [-1, width * options]), choices)
        parents = choices // options + width * ops.arange(ops.shape(totals)[0])[:, None]
        scores = self._score(totals, position + 1, progress.coverage, parents)
        ends = ops.equal(tokens, self.end_id)

        accepted = ends & ~take(progress.done, parents)
        ended = ops.where(accepted, scores, IMPOSSIBLE)[:, :width]
        found = self._keep_best(progress, ended, parents[:, :width], position)

        best_prefix = ops.max(ops.where(ends, IMPOSSIBLE, scores), axis=1)
        settled = best_prefix <= ops.reshape(found.scores, [-1, width])[:, -1]
        totals, going_on = ops.top_k(ops.where(ends, IMPOSSIBLE, totals), width)
        tokens = ops.reshape(take_columns(tokens, going_on), [-1])
        parents = ops.reshape(take_columns(parents, going_on), [-1])
        progress = Progress(
            found=found,
            done=progress.done | take(settled, parents // width),
            prefixes=write_token(take(progress.prefixes, parents), position, tokens),
            log_probs=ops.reshape(totals, [-1]),
            coverage=take(progress.coverage, parents),
        )
        return Advance(progress, tokens, parents)

    def _score(self, totals: Tensor, length: Tensor, coverage: Tensor, parents: Tensor) -> Tensor:
        """log p / length ** length_penalty + coverage_penalty * sum(log(min(coverage, 1)))."""
        scores = totals / ops.cast(length, "float32") ** self.config.length_penalty
        if self.config.coverage_penalty:
            neglect = ops.sum(ops.log(ops.clip(coverage, 1e-10, 1.0)), axis=1)
            scores += self.config.coverage_penalty * take(neglect, parents)
        return ops.where(totals > IMPOSSIBLE / 2, scores, IMPOSSIBLE)

    def _keep_best(
        self, progress: Progress, scores: Tensor, parents: Tensor, length: Tensor
    ) -> Hypotheses:
        """Merges the translations that end here, `[B, K]`, with those found before."""
        found, width = progress.found, self.width
        count = ops.shape(found.scores)[0]
        scores = ops.concatenate([ops.reshape(found.scores, [-1, width]), scores], axis=1)
        rows = ops.concatenate([ops.reshape(ops.arange(count), [-1, width]), count + parents], 1)
        scores, best = ops.top_k(scores, width)
        rows = ops.reshape(take_columns(rows, best), [-1])
        tokens = ops.concatenate([found.tokens, progress.prefixes])
        lengths = ops.concatenate([found.lengths, ops.zeros_like(found.lengths) + length])
        return Hypotheses(
            take(tokens, rows),
            take(lengths, rows),
            ops.reshape(scores, [-1]),
        )


def _largest(values: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`top_k`, which need look only in the `count` blocks of columns with the largest maxima."""
    if values.shape[1] <= count * BLOCK:
        return ops.top_k(values, min(count, values.shape[1]))
    blocks = in_blocks(values, -np.inf)
    _, best = ops.top_k(ops.max(blocks, axis=2), count)
    largest, places = ops.top_k(ops.reshape(take_columns(blocks, best), [-1, count * BLOCK]), count)
    return largest, take_columns(best, places // BLOCK) * BLOCK + places % BLOCK
