"""Comparing the facts of two texts, in arithmetic that NumPy and TensorFlow both do."""

from collections.abc import Callable
from typing import Any, NamedTuple

# For flags and labels, `[F]` each: how many of the facts with a fact's label are flagged.
Count = Callable[[Any, Any], Any]


class Facts(NamedTuple):
    """Arrays or tensors, `[F]` each. A key or a group names the pair of texts that it is from."""

    sign: Any  # !, ~ or ?
    key: Any
    group: Any
    side: Any  # a string that tells the source from the translation


def unanswered(facts: Facts, count: Count) -> tuple[Any, Any]:
    """Whether each fact is a fault, and how many like it the other text does not answer."""
    must, may = facts.sign == "!", facts.sign == "~"
    own_key, own_group = facts.side + facts.key, facts.side + facts.group
    every = facts.sign != ""
    answers = count(every, facts.key) - count(every, own_key)
    beyond = count(must | may, own_key) - answers
    unmet = (must | may) & (beyond > 0)
    contradicted = count(unmet, facts.group) > count(unmet, own_group)
    return (must & (count(must, own_key) > answers)) | (unmet & contradicted), beyond
