"""The mean of several classifiers' rewards."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mtm_tf.errors import MtmError
from mtm_tf.rewards.meter import MeteredClassifier
from mtm_tf.rewards.reward import ClassifierReward
from mtm_tf.rewards.tasks import Task


class MeanReward:
    """The classifiers share one meter. `tasks` has the task of each, and they must be the same."""

    def __init__(self, classifiers: Sequence[MeteredClassifier], tasks: Sequence[Task]) -> None:
        if len(set(tasks)) > 1:
            raise MtmError("Some of the classifiers give labels, and others a regression's values.")
        self.meter, self.task = classifiers[0].meter, tasks[0]
        self._rewards = list(map(ClassifierReward, classifiers))
        for reward in self._rewards:
            reward.task = self.task

    def __call__(
        self, sources: Sequence[str], translations: Sequence[str], targets: Sequence[Any]
    ) -> np.ndarray:
        return np.mean([each(sources, translations, targets) for each in self._rewards], axis=0)
