"""Steering a search towards phrases, such as a glossary's terms. It wraps any step function."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from keras import ops

from mtm_tf.layers.tensors import Tensor
from mtm_tf.models.seq2seq import State, Step
from mtm_tf.search.hypotheses import take_columns


class Hints(NamedTuple):
    """The Q tokens of a row's phrases, one after another. All are `[R, Q]`, padded with zeros."""

    tokens: Tensor
    anywhere: Tensor  # added to the token's log-probability
    in_sequence: Tensor  # added instead, right after the token before it
    phrase_ends: Tensor  # the column of the phrase's last token: once that is said, it is spent


def phrase_hints(phrases: Sequence[Sequence[int]], first: float, later: float) -> Hints:
    """For one phrase a row: a bonus for its first token, and one for each that continues it."""
    shape = len(phrases), max(map(len, phrases)) + 1
    hints = Hints(*(np.zeros(shape, dtype) for dtype in ("int32", "float32", "float32", "int32")))
    for row, tokens in enumerate(phrases):
        if tokens:
            hints.tokens[row, : len(tokens)] = tokens
            hints.anywhere[row, 0] = first
            hints.in_sequence[row, 1 : len(tokens)] = later
            hints.phrase_ends[row, : len(tokens)] = len(tokens) - 1
    return hints


def hinted(
    step: Callable[..., Step], state: State, hints: Hints
) -> tuple[Callable[..., Step], State]:
    """A step function and its first state, which favour each phrase until it has been said."""

    def hinted_step(previous: Tensor, position: Tensor, state: State, encoded: Any) -> Step:
        own, hints, offered = state.own
        said = ops.cast((offered > 0) & ops.equal(hints.tokens, previous[:, None]), "float32")
        unspent = 1 - take_columns(said, hints.phrase_ends)
        hints = hints._replace(
            anywhere=hints.anywhere * unspent, in_sequence=hints.in_sequence * unspent
        )
        follows = ops.pad(said, [[0, 0], [1, 0]])[:, :-1]
        offered = ops.maximum(hints.anywhere, follows * hints.in_sequence)

        log_probs, attention, state = step(previous, position, state._replace(own=own), encoded)
        rows = ops.zeros_like(hints.tokens) + ops.arange(ops.shape(previous)[0])[:, None]
        places = ops.reshape(ops.stack([rows, hints.tokens], axis=-1), [-1, 2])
        bonus = ops.scatter_update(
            ops.zeros_like(log_probs), places, ops.reshape(offered, [-1]), reduction="max"
        )
        state = state._replace(own=(state.own, hints, offered))
        return Step(ops.log_softmax(log_probs + bonus), attention, state)

    return hinted_step, state._replace(own=(state.own, hints, ops.zeros_like(hints.anywhere)))
