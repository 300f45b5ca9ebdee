"""Scoring a translator on labelled dev texts, and barring one that has degenerated."""

import re
from collections.abc import Sequence
from statistics import fmean

from mtm_tf.config.adaptation import AdaptConfig
from mtm_tf.evaluation.labels import label_score, metric_name
from mtm_tf.evaluation.metrics import quick_scores
from mtm_tf.formats.labelled import Example, label_key
from mtm_tf.rewards.predictions import Classifier, top_label
from mtm_tf.rewards.tasks import Task
from mtm_tf.text.links import without_links

# The selection score of a model that must not be returned. Scores are never negative.
BARRED = -1.0
_MORE_LOOPS_TOLERATED = 0.2
_WORD = re.compile(r"\w+")


class DevScorer:
    def __init__(
        self,
        dev: Sequence[Example],
        starting_translations: Sequence[str],
        classifier: Classifier,
        task: Task,
        config: AdaptConfig,
    ) -> None:
        self._gold = [label for _, label in dev]
        self._starting = starting_translations
        self._classifier, self._task, self._config = classifier, task, config

    def scores(self, translations: Sequence[str]) -> dict[str, float]:
        """`selection_score` ranks the models: the task's score, unless the guard bars the model."""
        shown = list(map(without_links, translations))
        predictions = self._classifier(shown)
        score = label_score(self._task, predictions, self._gold)
        drift = quick_scores(translations, self._starting)["chrf"]
        loops = _share_of_loops(translations)
        answers = {label_key(str(top_label(prediction))) for prediction in predictions}
        degenerate = (
            len(answers) == 1
            # Emoji pass by the model, and would vary the answers to one constant output.
            or len({tuple(_WORD.findall(text)) for text in shown} - {()}) <= 1
            or loops > _share_of_loops(self._starting) + _MORE_LOOPS_TOLERATED
            or drift < self._config.min_drift_chrf
        )
        return {
            metric_name(self._task): score,
            "selection_score": BARRED if degenerate and self._config.guard else score,
            "drift_chrf": drift,
            "distinct_outputs": len(set(translations)),
            "loops": loops,
        }


def mean_scores(by_classifier: Sequence[dict[str, float]], task: Task) -> dict[str, float]:
    """Of one model's scores with each classifier. It is barred if it is for any of them."""
    metric = metric_name(task)
    score = fmean(scores[metric] for scores in by_classifier)
    is_barred = any(scores["selection_score"] == BARRED for scores in by_classifier)
    return by_classifier[0] | {metric: score, "selection_score": BARRED if is_barred else score}


def _share_of_loops(translations: Sequence[str]) -> float:
    """A loop is an output of some length in which most words, or most letters, are repeats."""
    return fmean(
        (len(words := text.split()) > 5 and len(set(words)) < len(words) / 2)
        or (len(text) > 30 and len(set(text)) < 8)
        for text in translations
    )
