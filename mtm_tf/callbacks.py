"""Keras callbacks for a `fit` of your own."""

from mtm_tf.adaptation.budget import CallBudget
from mtm_tf.training.callbacks import DevScoring

__all__ = ["CallBudget", "DevScoring"]
