"""Greedy search and sampling: every row picks its own next token."""

from typing import NamedTuple

from keras import ops

from mtm_tf.config.schema import SearchConfig
from mtm_tf.layers.noise import uniform
from mtm_tf.layers.tensors import Tensor
from mtm_tf.search.hypotheses import (
    BLOCK,
    Advance,
    Hypotheses,
    in_blocks,
    take_columns,
    write_token,
)


class Progress(NamedTuple):
    found: Hypotheses  # scored by log-probability, before temperature, top-k and top-p
    done: Tensor  # [R]


class Greedy:
    width = 1

    def __init__(self, end_id: int) -> None:
        self.end_id = end_id

    def start(self, source_mask: Tensor, max_length: Tensor) -> Progress:
        rows = ops.shape(source_mask)[0]
        return Progress(Hypotheses.empty(rows, max_length, 0.0), ops.zeros((rows,), dtype="bool"))

    def advance(
        self, progress: Progress, log_probs: Tensor, attention: Tensor, position: Tensor
    ) -> Advance:
        found, was_done = progress
        tokens = self.choose(log_probs, position)
        done = was_done | ops.equal(tokens, self.end_id)
        log_prob = take_columns(log_probs, tokens[:, None])[:, 0]
        found = Hypotheses(
            tokens=write_token(found.tokens, position, tokens),
            lengths=ops.where(done, found.lengths, position + 1),
            scores=ops.where(was_done, found.scores, found.scores + log_prob),
        )
        return Advance(Progress(found, done), tokens, parents=None)

    def choose(self, log_probs: Tensor, position: Tensor) -> Tensor:
        return ops.top_k(log_probs, 1)[1][:, 0]


class Sampling(Greedy):
    """Draws each token at random."""

    def __init__(self, end_id: int, config: SearchConfig, seed: Tensor) -> None:
        super().__init__(end_id)
        self.config = config
        self.seed = seed

    def choose(self, log_probs: Tensor, position: Tensor) -> Tensor:
        config = self.config
        rows, vocabulary_size = ops.shape(log_probs)
        ranking = None
        if config.top_k or config.top_p < 1:
            count = min(config.top_k or vocabulary_size, vocabulary_size)
            log_probs, ranking = ops.top_k(log_probs, count)
        probs = ops.softmax(log_probs / config.temperature)
        if config.top_p < 1:
            probs = ops.where(ops.cumsum(probs, axis=1) - probs < config.top_p, probs, 0.0)
        chosen = _draw(probs, uniform((rows, 2), self.seed + position))
        return (chosen if ranking is None else take_columns(ranking, chosen))[:, 0]


def _draw(probs: Tensor, numbers: Tensor) -> Tensor:
    """A column, `[R, 1]`, for each row: first a block of columns, then one within the block.

    Gumbel noise would take V random numbers a row, and a running sum over all V is slow too.
    """
    blocks = in_blocks(probs, 0.0)
    block = _invert(ops.sum(blocks, axis=2), numbers[:, :1])
    return block * BLOCK + _invert(take_columns(blocks, block)[:, 0], numbers[:, 1:])


def _invert(probs: Tensor, numbers: Tensor) -> Tensor:
    cumulative = ops.cumsum(probs, axis=1)
    passed = cumulative <= numbers * cumulative[:, -1:]
    return ops.sum(ops.cast(passed, "int32"), axis=1, keepdims=True)
