"""What every classifier gives."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from statistics import fmean

from mtm_tf.errors import MtmError
from mtm_tf.formats.labelled import number

# Each label's probability, or a regression's value. A bare label has probability 1.
type Prediction = dict[str, float] | float

# A multi-label classifier gives a text each label that has more than this probability.
LIKELY = 0.5

MIXED_ANSWERS = (
    "The classifier gave labels or class numbers for some texts, and values for others. If it is "
    "a regression, add `regression: true` to a service's file, or have a function give floats."
)


class Classifier(ABC):
    name: str
    identity: str  # changes whenever the answers might
    # What version 0.1 called it, where other classifiers could be called the same.
    former_identity: str | None = None
    labels: tuple[str, ...] = ()  # where they are known before any call
    multi_label = False  # whether each label has a probability of its own
    batch_size = 256  # the most texts whose answers one failure should lose

    @abstractmethod
    def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        """One prediction for each text."""

    def restored(self, stored: Prediction) -> Prediction | None:
        """An answer from a cache, or `None` if it is unsound and must be asked for again."""
        return stored


class HasClassifier:
    """A reward that can stand wherever its classifier can."""

    classifier: Classifier


def top_label(prediction: Prediction) -> str | float | None:
    """The likeliest label, or a regression's value."""
    if isinstance(prediction, dict):
        return max(prediction, key=prediction.__getitem__, default=None)
    return prediction


def likely_labels(prediction: Prediction) -> list[str]:
    """Of a multi-label classifier's, in its own order."""
    scores = prediction if isinstance(prediction, dict) else {}
    return [label for label, score in scores.items() if score > LIKELY]


def as_value(prediction: Prediction) -> float | None:
    """Its value in a regression. JSON writes 1.0 as `1`, which looks like a class number."""
    if not isinstance(prediction, dict):
        return prediction
    if list(prediction.values()) != [1]:
        return None
    (label,) = prediction
    return number(label)


def require_value(prediction: Prediction) -> float:
    if (value := as_value(prediction)) is None:
        raise MtmError(MIXED_ANSWERS)
    return value


def mean_prediction(predictions: Sequence[Prediction]) -> Prediction:
    scored = [prediction for prediction in predictions if isinstance(prediction, dict)]
    if len(scored) == len(predictions):
        labels = dict.fromkeys(label for scores in scored for label in scores)
        return {label: fmean(scores.get(label, 0) for scores in scored) for label in labels}
    return fmean(map(require_value, predictions))
