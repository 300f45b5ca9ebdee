"""Machine translation adapted to a purpose, in TensorFlow and Keras.

import mtm_tf

mtm_tf.train(["pairs.tsv"], source_lang="eu", target_lang="es", out="runs/eu-es")
mtm_tf.Translator.load("runs/eu-es").translate(["Sukarrik ez."])
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mtm_tf.data.prepare import Corpus
    from mtm_tf.errors import MtmError
    from mtm_tf.evaluation.metrics import evaluate
    from mtm_tf.export.ctranslate import export_ctranslate2
    from mtm_tf.export.savedmodel import export_savedmodel
    from mtm_tf.rewards.pipeline import classify
    from mtm_tf.translation.translator import Translator
    from mtm_tf.workflows.adapt import adapt
    from mtm_tf.workflows.train import train
    from mtm_tf.workflows.train_classifier import train_classifier

__all__ = [
    "Corpus",
    "MtmError",
    "Translator",
    "adapt",
    "classify",
    "evaluate",
    "export_ctranslate2",
    "export_savedmodel",
    "train",
    "train_classifier",
]

# Loaded on first use: importing TensorFlow takes seconds, and `mtm --help` must not.
_MODULES = {
    "Corpus": "data.prepare",
    "MtmError": "errors",
    "Translator": "translation.translator",
    "adapt": "workflows.adapt",
    "classify": "rewards.pipeline",
    "evaluate": "evaluation.metrics",
    "export_ctranslate2": "export.ctranslate",
    "export_savedmodel": "export.savedmodel",
    "train": "workflows.train",
    "train_classifier": "workflows.train_classifier",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
