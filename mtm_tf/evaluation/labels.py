"""Scores of predicted labels, from 0 to 100, with bootstrap intervals."""

from collections.abc import Sequence

import numpy as np

from mtm_tf.evaluation.bootstrap import RESAMPLES, margin, resampled_counts
from mtm_tf.evaluation.metrics import Score
from mtm_tf.formats.labelled import label_key
from mtm_tf.rewards.predictions import Prediction, top_label
from mtm_tf.rewards.tasks import Regression, Task


def metric_name(task: Task) -> str:
    return "closeness" if isinstance(task, Regression) else "f1"


def label_score(task: Task, predictions: Sequence[Prediction], gold: Sequence[str]) -> float:
    """Macro-F1 over the gold labels or, for a regression, closeness: the mean reward."""
    return float(_scores(task, predictions, gold, np.ones((1, len(gold))))[0])


def compare(
    task: Task,
    runs: Sequence[Sequence[Prediction]],
    gold: Sequence[str],
    baseline: Sequence[Sequence[Prediction]] = (),
) -> Score:
    """The mean score of a system's runs, less that of the `baseline`'s runs if there are any.

    The interval resamples the texts, the same ones for every run.
    """
    counts = resampled_counts(len(gold))

    def mean(system: Sequence[Sequence[Prediction]]) -> np.ndarray:
        return np.mean([_scores(task, run, gold, counts) for run in system], axis=0)

    value, *spread = mean(runs) - (mean(baseline) if baseline else 0)
    as_far = np.sum(np.abs(np.array(spread) - value) >= abs(value))
    p_value = float(as_far + 1) / (RESAMPLES + 1) if baseline else None
    return Score(float(value), margin(spread), p_value, metric_name(task))


def _scores(
    task: Task, predictions: Sequence[Prediction], gold: Sequence[str], counts: np.ndarray
) -> np.ndarray:
    """A score for each row of `counts`, which says how often to count each text."""
    if isinstance(task, Regression):
        rewards = list(map(task.reward, predictions, gold, strict=True))
        return 100 * counts @ rewards / len(gold)
    labels = np.unique(gold)
    said = np.array([label_key(str(top_label(each))) for each in predictions])[:, None] == labels
    true = np.array(gold)[:, None] == labels
    return 100 * np.mean(
        2 * counts @ (said & true) / np.maximum(counts @ said + counts @ true, 1), 1
    )
