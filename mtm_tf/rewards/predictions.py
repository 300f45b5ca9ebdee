"""What every classifier gives, and the forms in which outside code may give it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from statistics import fmean
from typing import Any, TypeAlias

from mtm_tf.errors import MtmError

# Each label's probability, or a regression's value. A bare label has probability 1.
Prediction: TypeAlias = dict[str, float] | float

MIXED_ANSWERS = "The classifier gave labels for some texts and numbers for others."


class Classifier(ABC):
    name: str
    identity: str  # changes whenever the answers might
    labels: tuple[str, ...] = ()  # where they are known before any call
    batch_size = 256  # the most texts whose answers one failure should lose

    @abstractmethod
    def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        """One prediction for each text."""


class HasClassifier:
    """A reward that can stand wherever its classifier can."""

    classifier: Classifier


def read_predictions(answers: Any, count: int, origin: str) -> list[Prediction]:
    """Checks a service's or a function's answers to `count` texts."""
    answers = answers.numpy() if hasattr(answers, "numpy") else answers
    answers = answers.tolist() if hasattr(answers, "tolist") else answers
    if not isinstance(answers, list | tuple) or len(answers) != count:
        raise MtmError(f"{origin} did not give one answer for each of {count} texts.")
    if all(isinstance(answer, Integral) for answer in answers):
        # Class numbers, as scikit-learn gives them.
        answers = list(map(str, answers))
    try:
        return list(map(_read_prediction, answers))
    except (KeyError, TypeError, ValueError):
        raise MtmError(
            f"{origin} gave an answer that is not a label, a number, or labels with "
            "probabilities between 0 and 1."
        ) from None


def _read_prediction(answer: Any) -> Prediction:
    if isinstance(answer, str):
        return {answer: 1.0}
    if isinstance(answer, Real) and math.isfinite(answer):
        return float(answer)
    if isinstance(answer, Mapping) and "label" in answer:
        answer = [answer]
    if isinstance(answer, list):
        answer = {entry["label"]: entry.get("score", 1.0) for entry in answer}
    scores = {str(label): float(score) for label, score in dict(answer).items()}
    if not scores or not all(0 <= score <= 1 for score in scores.values()):
        raise ValueError
    return scores


def top_label(prediction: Prediction) -> str | float | None:
    """The likeliest label, or a regression's value."""
    if isinstance(prediction, dict):
        return max(prediction, key=prediction.__getitem__, default=None)
    return prediction


def mean_prediction(predictions: Sequence[Prediction]) -> Prediction:
    values = [prediction for prediction in predictions if isinstance(prediction, float)]
    scores = [prediction for prediction in predictions if isinstance(prediction, dict)]
    if values and scores:
        raise MtmError(MIXED_ANSWERS)
    labels = dict.fromkeys(label for each in scores for label in each)
    return (
        fmean(values) if values else {k: fmean(each.get(k, 0) for each in scores) for k in labels}
    )
