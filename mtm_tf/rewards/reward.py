"""The reward of Tebbifakhr et al. (2019): how well a frozen classifier labels a translation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mtm_tf.rewards.predictions import Prediction
from mtm_tf.rewards.tasks import Task
from mtm_tf.text.links import without_links


@dataclass(frozen=True)
class Reward:
    classifier: Callable[[Sequence[str]], list[Prediction]]
    task: Task

    def __call__(self, translations: Sequence[str], labels: Sequence[str]) -> np.ndarray:
        """A number from 0 to 1 for each translation. Identical ones are scored once."""
        shown = list(map(without_links, translations))
        distinct = list(dict.fromkeys(shown))
        predictions = dict(zip(distinct, self.classifier(distinct), strict=True))
        pairs = zip(shown, labels, strict=True)
        return np.array([self.task.reward(predictions[text], gold) for text, gold in pairs])
