"""Rewards, and the frozen classifiers behind them: models, HTTP services and functions.

A reward is any callable that takes lists of sources, translations and targets, and gives a number
for each translation. A target is a label, a reference or `None`.
"""

from mtm_tf.rewards.loading import load_classifier
from mtm_tf.rewards.reward import ClassifierReward

__all__ = ["ClassifierReward", "load_classifier"]
