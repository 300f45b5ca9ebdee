"""What a prediction is worth, given the gold label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtm_tf.errors import MtmError
from mtm_tf.formats.labelled import Example, by_label, label_key, number, numbers
from mtm_tf.rewards.predictions import MIXED_ANSWERS, Prediction, as_value, require_value

REGRESSION_LEVELS = 5
_MOST_LABELS_SHOWN = 20


@dataclass(frozen=True)
class Classification:
    labels: tuple[str, ...]

    def reward(self, prediction: Prediction, gold: str) -> float:
        """The gold label's probability. Labels left out of an answer share what it leaves."""
        if not isinstance(prediction, dict):
            raise MtmError(MIXED_ANSWERS)
        scores = {label_key(label): score for label, score in prediction.items()}
        if gold in scores:
            return scores[gold]
        return max(1 - sum(scores.values()), 0) / len({gold, *self.labels} - scores.keys())

    def nearest_label(self, gold: str) -> str:
        return gold


@dataclass(frozen=True)
class Regression:
    labels: tuple[str, ...]  # a few values that span the range, lowest first

    def reward(self, prediction: Prediction, gold: str) -> float:
        """One minus the absolute error over the range of the labels."""
        span = float(self.labels[-1]) - float(self.labels[0])
        return max(1 - abs(require_value(prediction) - float(gold)) / span, 0)

    def nearest_label(self, gold: str) -> str:
        return min(self.labels, key=lambda label: abs(float(label) - float(gold)))


type Task = Classification | Regression


def infer_task(examples: Sequence[Example], answers: Sequence[Prediction]) -> Task:
    """The task that the examples set, once some of the classifier's answers show that it fits."""
    ours = by_label(examples).keys()
    scored = [answer for answer in answers if isinstance(answer, dict)]
    values = list(map(as_value, answers))
    if None not in values:
        # Whole numbers are class numbers, unless an answer or a label lies between them.
        has_fractions = any(value and value % 1 for value in [*values, *map(number, ours)])
        if has_fractions or len(scored) < len(answers):
            return regression(examples)
    elif len(scored) < len(answers):
        raise MtmError(MIXED_ANSWERS)
    theirs = {label_key(label) for answer in scored for label in answer}
    # A classifier that names one label at a time may just not have said a rare one yet.
    if theirs - ours or any(len(answer) > 1 for answer in scored):
        require_labels(examples, sorted(theirs))
    return Classification(tuple(ours))


def regression(examples: Sequence[Example]) -> Regression:
    shares = np.linspace(0, 1, REGRESSION_LEVELS)
    levels = np.quantile(np.unique(numbers(examples)), shares, method="nearest")
    return Regression(tuple(label_key(str(level)) for level in np.unique(levels)))


def require_labels(examples: Sequence[Example], known: Sequence[str]) -> None:
    ours = list(by_label(examples))
    if set(ours) <= set(map(label_key, known)):
        return
    raise MtmError(
        f"The data's labels ({_listed(ours, len(known))}) do not match the classifier's "
        f"({_listed(known, len(ours))})."
    )


def _listed(labels: Sequence[str], expected: int) -> str:
    """Very many or very long ones are texts: a wrong column, or a chat model's sentences."""
    too_many = len(labels) > max(_MOST_LABELS_SHOWN, expected)
    if too_many or any(len(label) > 40 or len(label.split()) > 3 for label in labels):
        return f"{len(labels)} different values"
    return ", ".join(labels)
