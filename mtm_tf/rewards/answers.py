"""The forms in which a function or a service may answer for one text."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from mtm_tf.formats.labelled import number
from mtm_tf.rewards.predictions import Prediction

# Half precision, or two decimals, round a sum of probabilities by about this much.
ROUNDING = 0.02
_SCORE_FIELDS = "probability", "prob", "confidence", "score"


class NotUnderstood(Exception):
    """Says what a classifier gave, in words that follow "gave"."""


def read_answer(answer: Any, independent: bool) -> Prediction:
    """Only `independent` probabilities may add up to more than 1."""
    answer = plain(answer)
    if isinstance(answer, str | Integral):
        return {_label(answer): 1.0}
    if isinstance(answer, Real):
        return _number(answer)
    scored = [(_label(label), _number(score)) for label, score in _scored_labels(answer)]
    scores = dict(scored)
    if len(scores) < len(scored):
        raise NotUnderstood("the same label twice for one text")
    if not all(0 <= score <= 1 for score in scores.values()):
        raise NotUnderstood("scores that are not probabilities between 0 and 1")
    total = sum(scores.values())
    if not independent and (total == 0 or total > 1 + ROUNDING):
        raise NotUnderstood(
            "scores that add up to 0 or to more than 1. If each label has a probability of its "
            "own, set logits to false"
        )
    return scores


def plain(value: Any) -> Any:
    """A tensor, an array or one of NumPy's scalars as Python's own values."""
    value = value.numpy() if hasattr(value, "numpy") else value
    return value.tolist() if hasattr(value, "tolist") else value


def _scored_labels(answer: Any) -> list[tuple[Any, Any]]:
    if isinstance(answer, Mapping) and "label" in answer:
        answer = [answer]
    if isinstance(answer, Mapping) and answer:
        if _is_record(answer):
            raise NotUnderstood("a record with an id or a score, but no `label`")
        return list(answer.items())
    if isinstance(answer, list | tuple) and answer:
        if all(isinstance(entry, Mapping) and "label" in entry for entry in answer):
            return [(entry["label"], _score(entry, len(answer) == 1)) for entry in answer]
        if all(isinstance(entry, list | tuple) and len(entry) == 2 for entry in answer):
            return list(answer)
    raise NotUnderstood("an answer that is not a label, a number, or labels with probabilities")


def _is_record(answer: Mapping[Any, Any]) -> bool:
    """Whether its keys are fields, and not labels. With a fraction, `id` may be Indonesian."""
    has_an_id = any(isinstance(answer.get(field), int | str) for field in ("id", "index"))
    return has_an_id or any(field in answer for field in _SCORE_FIELDS)


def _score(entry: Mapping[str, Any], is_alone: bool) -> Any:
    for field in _SCORE_FIELDS:
        if field in entry:
            return entry[field]
    may_hide_a_score = any(isinstance(plain(each), float | list | dict) for each in entry.values())
    if is_alone and not may_hide_a_score:
        return 1.0
    raise NotUnderstood(f"a label with none of the fields {', '.join(_SCORE_FIELDS)}")


def _label(label: Any) -> str:
    label = plain(label)
    if not isinstance(label, str | Real) or not str(label).strip():
        raise NotUnderstood("a label that is blank, or is neither text nor a number")
    return str(label).strip()


def _number(score: Any) -> float:
    if (value := number(str(plain(score)))) is None:
        raise NotUnderstood("a score that is not a finite number")
    return value
