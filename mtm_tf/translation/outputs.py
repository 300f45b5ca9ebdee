"""Translations with their scores, as tensors in the graph or as arrays outside it."""

from typing import Any, NamedTuple

import numpy as np


class Outputs(NamedTuple):
    """`[texts, n_best]` each. Adding the rows of a text's parts gives the text's own."""

    translations: Any
    scores: Any
    log_probs: Any
    tokens: Any  # how many were generated
    forced: Any  # how many spans and quantities a rule placed, and not the model


def decoded(strings: Any) -> np.ndarray:
    """A tensor of strings as an array of `str`."""
    return np.vectorize(bytes.decode, [object])(strings.numpy())
