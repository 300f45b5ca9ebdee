"""The reward of Tebbifakhr et al. (2019): how well a frozen classifier labels a translation."""

import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mtm_tf.errors import MtmError
from mtm_tf.formats.labelled import Example, label_key, numbers
from mtm_tf.rewards.loading import AnyClassifier, load_classifier
from mtm_tf.rewards.meter import Meter, MeteredClassifier
from mtm_tf.rewards.predictions import HasClassifier, Prediction
from mtm_tf.rewards.tasks import Classification, Regression, Task, infer_task, require_labels
from mtm_tf.text.links import without_links

# From sources, their translations and their targets, to a number for each translation.
type Reward = Callable[[list[str], list[str], list[Any]], Any]


class ClassifierReward(HasClassifier):
    """The probability that a frozen classifier gives each translation's gold label.

    For a regression it is one minus the absolute error over the range. No text is sent to the
    classifier twice, and links and mentions are removed first.

    Example:
        reward = ClassifierReward(my_keras_nlp_classifier, labels=["negative", "positive"])
        reward(["Schön!"], ["Lovely!"], ["positive"])

    Args:
        classifier: A Keras or keras-nlp model that takes strings, a function from a list of texts
            to answers or to an array, a folder, `hf://ID` or `SERVICE.yaml`.
        labels: The names of the classes, in the order of the outputs. A target may then be a name
            or an index.
        logits: Whether the outputs are logits. A Keras model usually shows it by itself, and a
            function's must be probabilities unless this says otherwise.
        value_range: A regression's lowest and highest label.
        cache: A file that keeps the answers between programs.
    """

    def __init__(
        self,
        classifier: AnyClassifier,
        labels: Sequence[str] | None = None,
        *,
        logits: bool | None = None,
        value_range: tuple[float, float] | None = None,
        cache: str | Path | None = None,
    ) -> None:
        self.classifier = load_classifier(classifier, labels, logits)
        if isinstance(self.classifier, MeteredClassifier):
            self._metered = self.classifier
        else:
            meter = Meter(Path(cache) if cache else None, run=uuid.uuid4().hex)
            # Answers in memory are this classifier's alone, which saves hashing its weights.
            identity = self.classifier.identity if cache else ""
            self._metered = MeteredClassifier(self.classifier, meter, identity)
        self.meter = self._metered.meter
        self.task: Task | None = None
        if value_range:
            if not value_range[0] < value_range[1]:
                raise MtmError("value_range must be the lowest label and then the highest.")
            self.task = Regression(tuple(map(str, value_range)))
        elif self.classifier.labels:
            self.task = Classification(tuple(map(label_key, self.classifier.labels)))
        self._seen_targets: set[str] = set()

    @property
    def calls(self) -> int:
        """How many texts the classifier has been sent."""
        return self.meter.calls

    def __call__(
        self, sources: Sequence[str], translations: Sequence[str], targets: Sequence[Any]
    ) -> np.ndarray:
        gold = self._gold_labels(targets)
        predictions = self._metered(list(map(without_links, translations)))
        task = self.task or self._task_so_far(gold, predictions)
        return np.array([task.reward(*pair) for pair in zip(predictions, gold, strict=True)])

    def _gold_labels(self, targets: Sequence[Any]) -> list[str]:
        if any(target is None for target in targets):
            raise MtmError("A classifier's reward needs a label for each text.")
        gold = [label_key(str(target).strip()) for target in targets]
        if isinstance(self.task, Classification):
            names = self.task.labels
            # Labels that are numbers themselves cannot be told from indices.
            by_index = {} if any(map(str.isdigit, names)) else dict(enumerate(names))
            gold = [by_index.get(int(key), key) if key.isdecimal() else key for key in gold]
            require_labels(_examples(gold), names)
        elif self.task:
            numbers(_examples(gold))
        return gold

    def _task_so_far(self, gold: Sequence[str], predictions: Sequence[Prediction]) -> Task:
        """For a classifier that has not said what its labels are."""
        if not all(isinstance(prediction, dict) for prediction in predictions):
            raise MtmError(
                "The classifier gives numbers. Pass value_range= for a regression, or labels= if "
                "each is the probability of the second of two classes."
            )
        self._seen_targets.update(gold)
        try:
            task = infer_task(_examples(sorted(self._seen_targets)), predictions)
        except MtmError as error:
            raise MtmError(f"{error} If the classifier has more, list them in labels=.") from None
        if isinstance(task, Regression):
            raise MtmError("The labels are a regression's values. Pass value_range=.")
        return task


def _examples(labels: Sequence[str]) -> list[Example]:
    return [Example("", label) for label in labels]
