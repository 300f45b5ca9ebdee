"""Translations with their scores, as tensors in the graph or as arrays outside it."""

from typing import Any, NamedTuple


class Outputs(NamedTuple):
    """`[texts, n_best]` each. Adding the rows of a text's parts gives the text's own."""

    translations: Any
    scores: Any
    log_probs: Any
    tokens: Any  # how many were generated
