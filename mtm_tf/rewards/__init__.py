"""Frozen English classifiers: a Hugging Face model, an HTTP service or a Python function."""

from collections.abc import Callable, Sequence
from pathlib import Path

from mtm_tf.errors import MtmError
from mtm_tf.formats.labelled import Example
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.rewards.function import FunctionClassifier
from mtm_tf.rewards.predictions import Classifier
from mtm_tf.rewards.tasks import regression, require_labels
from mtm_tf.terminal import load_tensorflow


def load_classifier(classifier: str | Path | Callable) -> Classifier:
    """From a folder, `hf://ID`, `SERVICE.yaml`, `module:function` or a function itself."""
    if isinstance(classifier, Classifier):
        return classifier
    if callable(classifier):
        return FunctionClassifier(classifier)
    if str(classifier).endswith((".yaml", ".yml")):
        from mtm_tf.rewards.service import ServiceClassifier

        return ServiceClassifier.read(classifier)
    if checkpoint := Checkpoint.find(classifier):
        load_tensorflow()
        from mtm_tf.rewards.model import ModelClassifier

        return ModelClassifier.load(checkpoint)
    if ":" in str(classifier):
        return FunctionClassifier.named(str(classifier))
    raise MtmError(
        f"{classifier} is not a classifier's folder, hf://ID, SERVICE.yaml or module:function."
    )


def check_labels(classifier: str | Path | Callable, examples: Sequence[Example]) -> None:
    """Finds a mismatch without a call, which only a model's config makes possible."""
    if not callable(classifier) and (checkpoint := Checkpoint.find(classifier)):
        if labels := checkpoint.labels():
            require_labels(examples, labels)
        else:
            regression(examples)
