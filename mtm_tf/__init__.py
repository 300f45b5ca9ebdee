"""Machine translation adapted to a purpose, in TensorFlow and Keras.

Example:
    mtm_tf.train(["pairs.tsv"], source_lang="eu", target_lang="es", out="runs/eu-es")
    mtm_tf.Translator.load("runs/eu-es").translate(["Sukarrik ez."])
"""

import os
from typing import TYPE_CHECKING

from mtm_tf.keras_registry import register_with_keras
from mtm_tf.startup import on_first_use

if TYPE_CHECKING:
    from mtm_tf import callbacks, data, layers, models, objectives, rewards
    from mtm_tf.adaptation.policy import PolicyTrainer
    from mtm_tf.checks.check import check
    from mtm_tf.data.prepare import Corpus
    from mtm_tf.errors import MtmError
    from mtm_tf.evaluation.metrics import evaluate
    from mtm_tf.export.ctranslate import export_ctranslate2
    from mtm_tf.export.savedmodel import export_savedmodel
    from mtm_tf.formats.paragraphs import paragraphs
    from mtm_tf.rewards.pipeline import classify
    from mtm_tf.training.likelihood import LikelihoodTrainer
    from mtm_tf.training.schedules import WarmupDecay
    from mtm_tf.translation.translator import Translator
    from mtm_tf.workflows.adapt import adapt
    from mtm_tf.workflows.train import train
    from mtm_tf.workflows.train_classifier import train_classifier

__all__ = [
    "Corpus",
    "LikelihoodTrainer",
    "MtmError",
    "PolicyTrainer",
    "Translator",
    "WarmupDecay",
    "adapt",
    "callbacks",
    "check",
    "classify",
    "data",
    "evaluate",
    "export_ctranslate2",
    "export_savedmodel",
    "layers",
    "models",
    "objectives",
    "paragraphs",
    "rewards",
    "train",
    "train_classifier",
]

# Importing TensorFlow takes seconds, and `mtm --help` must not.
__getattr__ = on_first_use(
    __name__,
    {
        "Corpus": "data.prepare",
        "LikelihoodTrainer": "training.likelihood",
        "MtmError": "errors",
        "PolicyTrainer": "adaptation.policy",
        "Translator": "translation.translator",
        "WarmupDecay": "training.schedules",
        "adapt": "workflows.adapt",
        "callbacks": "callbacks",
        "check": "checks.check",
        "classify": "rewards.pipeline",
        "data": "data",
        "evaluate": "evaluation.metrics",
        "export_ctranslate2": "export.ctranslate",
        "export_savedmodel": "export.savedmodel",
        "layers": "layers",
        "models": "models",
        "objectives": "objectives",
        "paragraphs": "formats.paragraphs",
        "rewards": "rewards",
        "train": "workflows.train",
        "train_classifier": "workflows.train_classifier",
    },
)

register_with_keras()
# Otherwise TensorFlow takes all of a GPU's memory as it starts.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
