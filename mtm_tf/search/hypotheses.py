"""What all search strategies share: hypotheses, and the rules on which token may come next."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from keras import ops

from mtm_tf.layers.kernels import take
from mtm_tf.layers.tensors import IMPOSSIBLE, Tensor

# Choosing a token goes faster in two steps: a block of the vocabulary, then a token within it.
BLOCK = 128
# Where a hypothesis stands, which decides the tokens that it may take.
_MIDWAY, _FIRST_TOKEN, _ONLY_BLANK_SO_FAR, _AT_THE_LIMIT = range(4)


class Hypotheses(NamedTuple):
    tokens: Tensor  # [R, T], without the end token
    lengths: Tensor  # [R]
    scores: Tensor  # [R]; IMPOSSIBLE where there is no hypothesis

    @classmethod
    def empty(cls, rows: Tensor, max_length: Tensor, score: float) -> "Hypotheses":
        tokens = ops.zeros((rows, max_length), dtype="int32")
        return cls(tokens, ops.zeros((rows,), dtype="int32"), ops.zeros((rows,)) + score)


class Advance(NamedTuple):
    progress: Any
    tokens: Tensor  # [R]
    parents: Tensor | None  # [R]: the row that each hypothesis continues; None for its own


class Strategy(Protocol):
    """Chooses tokens. Its progress is a nest with `width` rows per sentence, including `found`
    (the hypotheses so far) and `done` (whether a row needs no more steps)."""

    width: int

    def start(self, source_mask: Tensor, max_length: Tensor) -> Any:
        """The progress before the first token, from a mask `[R, S]`."""

    def advance(
        self, progress: Any, log_probs: Tensor, attention: Tensor, position: Tensor
    ) -> Advance:
        """Extends the hypotheses by one position, given `[R, V]` and `[R, S]`."""


@dataclass(frozen=True)
class TokenRules:
    start_id: int
    end_id: int
    banned: np.ndarray  # [V] booleans: never generated
    blank: np.ndarray  # [V] booleans: print as white space
    # Makes the model a policy: the allowed tokens share all the probability, at this temperature.
    temperature: float | None = None

    def apply(
        self, log_probs: Tensor, previous: Tensor, position: Tensor, limits: Tensor
    ) -> Tensor:
        """`[R, V]`, with banned tokens, blank translations and overlong ones ruled out."""
        is_end = np.arange(len(self.banned)) == self.end_id
        ruled_out = np.empty((4, len(is_end)), bool)
        ruled_out[_MIDWAY] = self.banned
        ruled_out[_FIRST_TOKEN] = self.banned | is_end
        ruled_out[_ONLY_BLANK_SO_FAR] = self.banned | is_end | self.blank
        ruled_out[_AT_THE_LIMIT] = ~is_end

        only_blank_so_far = ops.equal(position, 1) & take(self.blank, previous)
        case = ops.where(ops.equal(position, 0), _FIRST_TOKEN, _MIDWAY)
        case = ops.where(only_blank_so_far, _ONLY_BLANK_SO_FAR, case)
        case = ops.where(position >= limits, _AT_THE_LIMIT, case)
        log_probs += take(np.float32(IMPOSSIBLE) * ruled_out, case)
        return ops.log_softmax(log_probs / self.temperature) if self.temperature else log_probs


def write_token(history: Tensor, position: Tensor, tokens: Tensor) -> Tensor:
    """`history`, `[R, T]`, with `tokens`, `[R]`, in one column."""
    column = ops.equal(ops.arange(ops.shape(history)[1]), position)
    return ops.where(column[None, :], tokens[:, None], history)


def take_columns(matrix: Tensor, columns: Tensor) -> Tensor:
    """`matrix[i, columns[i, j]]`, with fewer operations than `ops.take_along_axis`."""
    rows, width, *rest = ops.shape(matrix)
    return take(ops.reshape(matrix, [-1, *rest]), columns + width * ops.arange(rows)[:, None])


def in_blocks(matrix: Tensor, padding: float) -> Tensor:
    """`[R, V]` as `[R, blocks, BLOCK]`."""
    width = matrix.shape[1]
    padded = ops.pad(matrix, [[0, 0], [0, -width % BLOCK]], constant_values=padding)
    return ops.reshape(padded, [-1, -(-width // BLOCK), BLOCK])
