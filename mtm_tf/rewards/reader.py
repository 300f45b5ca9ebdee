"""A function's or a service's answers, understood or refused."""

import string
from typing import Any

from mtm_tf.formats.labelled import label_key
from mtm_tf.rewards.answers import NotUnderstood, plain, read_answer
from mtm_tf.rewards.predictions import Prediction, as_value
from mtm_tf.rewards.scores import ScoreFormat, as_array


class AnswerReader:
    """Keeps to one task: a first value makes it a regression, and a first name a classification.

    A whole number fits both, and is a class number unless the task is a regression.
    """

    def __init__(self, form: ScoreFormat, regression: bool | None = None) -> None:
        self._form, self._is_regression = form, regression
        self._known = {label_key(label): label for label in form.labels}

    def read(self, answers: Any, count: int) -> list[Prediction]:
        """Raises `NotUnderstood`."""
        scores = as_array(answers)
        answers = plain(answers) if scores is None else scores.tolist()
        if not isinstance(answers, list | tuple) or len(answers) != count:
            raise NotUnderstood(f"something other than one answer for each of {count} texts")
        if scores is not None and (scores.ndim == 2 or self._form.labels):
            predictions = self._form.read(scores)
        elif self._form.logits:
            raise NotUnderstood("something other than a row of logits for each text")
        else:
            predictions = list(map(self._read_one, answers))
        return self._of_one_task(predictions)

    def restored(self, stored: Prediction) -> Prediction | None:
        """A cache may hold an answer that was let through unchecked."""
        try:
            return self._read_one(list(stored.items()) if isinstance(stored, dict) else stored)
        except NotUnderstood:
            return None

    def _read_one(self, answer: Any) -> Prediction:
        if isinstance(answer, dict) and answer.keys() <= set(self._form.labels):
            # A listed label is a label, even if it is called `score`.
            answer = list(answer.items())
        prediction = read_answer(answer, independent=self._form.logits is False)
        if not (self._known and isinstance(prediction, dict)):
            return prediction
        scores = {self._as_listed(label): score for label, score in prediction.items()}
        if scores.keys().isdisjoint(self._form.labels):
            raise NotUnderstood(f"a label that is none of {', '.join(self._form.labels)}")
        return scores

    def _as_listed(self, label: str) -> str:
        # A chat model writes `Positive.` or `**positive**`.
        for spelling in label, label.strip(string.punctuation):
            if label_key(spelling) in self._known:
                return self._known[label_key(spelling)]
        return label

    def _of_one_task(self, predictions: list[Prediction]) -> list[Prediction]:
        values = [value for value in map(as_value, predictions) if value is not None]
        has_names = len(values) < len(predictions)
        has_values = any(isinstance(prediction, float) for prediction in predictions)
        if self._is_regression is None and (has_names or has_values):
            self._is_regression = has_values
        if has_names if self._is_regression else has_values:
            raise NotUnderstood("labels for some texts and a regression's values for others")
        return list(values) if self._is_regression else predictions
