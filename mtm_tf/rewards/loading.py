"""From whatever names a classifier to one that can be called."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from mtm_tf.errors import MtmError
from mtm_tf.formats.labelled import Example
from mtm_tf.plugins import import_function
from mtm_tf.pretrained.bert_families import family_of
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.rewards.function import FunctionClassifier
from mtm_tf.rewards.predictions import Classifier, HasClassifier
from mtm_tf.rewards.scores import ScoreFormat
from mtm_tf.rewards.tasks import regression, require_labels
from mtm_tf.startup import load_tensorflow

# A location, a function, a Keras model or a `ClassifierReward`.
type AnyClassifier = str | Path | Callable


def load_classifier(
    classifier: AnyClassifier, labels: Sequence[str] | None = None, logits: bool | None = None
) -> Classifier:
    """A function from texts to predictions: each label's probability, or a regression's value.

    Example:
        load_classifier("service.yaml")(["What a lovely day!"])

    Args:
        classifier: A folder, `hf://ID`, `SERVICE.yaml`, `module:function`, a function, or a Keras
            or keras-nlp model that takes strings.
        labels: The names of the classes, in the order of a model's outputs or an array's columns.
        logits: Whether those outputs are logits. A Keras model usually shows it by itself.
    """
    return _load(classifier, ScoreFormat.checked(labels, logits))


def one_or_several(classifiers: AnyClassifier | Sequence[AnyClassifier]) -> list[AnyClassifier]:
    if isinstance(classifiers, str) or not isinstance(classifiers, Sequence):
        return [classifiers]
    if not classifiers:
        raise MtmError("The list of classifiers is empty.")
    return list(classifiers)


def _load(classifier: AnyClassifier, form: ScoreFormat, location: str | None = None) -> Classifier:
    if isinstance(classifier, Classifier | HasClassifier):
        if form != ScoreFormat():
            raise MtmError("This classifier is loaded already, with its own labels and logits.")
        return classifier if isinstance(classifier, Classifier) else classifier.classifier
    # Nothing is a Keras model unless Keras has been imported.
    if "keras" in sys.modules and isinstance(classifier, sys.modules["keras"].Model):
        from mtm_tf.rewards.keras_model import classifier_of

        return classifier_of(classifier, form)
    if callable(classifier):
        return FunctionClassifier(classifier, form, location)
    if not isinstance(classifier, str | Path):
        raise MtmError(f"A {type(classifier).__name__} is not a classifier.")
    if str(classifier).endswith((".yaml", ".yml")):
        from mtm_tf.rewards.service import ServiceClassifier

        return ServiceClassifier.read(classifier, form)
    if checkpoint := Checkpoint.find(classifier):
        _require_whole_text_labels(checkpoint)
        family_of(checkpoint)
        load_tensorflow()
        from mtm_tf.rewards.model import BertClassifier

        return BertClassifier.load(checkpoint, form)
    if ":" in str(classifier):
        return _load(import_function(str(classifier)), form, location=str(classifier))
    raise MtmError(
        f"{classifier} is not a classifier's folder, hf://ID, SERVICE.yaml or module:function."
    )


def check_labels(classifier: AnyClassifier, examples: Sequence[Example]) -> None:
    """Finds a mismatch without a call, where the classifier's labels are known."""
    if isinstance(classifier, Classifier) and classifier.labels:
        require_labels(examples, classifier.labels)
    elif not callable(classifier) and (checkpoint := Checkpoint.find(classifier)):
        _require_whole_text_labels(checkpoint)
        if labels := checkpoint.labels():
            require_labels(examples, labels)
        else:
            regression(examples)


def _require_whole_text_labels(checkpoint: Checkpoint) -> None:
    """These heads have the same weights' names as a text classifier's, so they would load."""
    architectures = " ".join(checkpoint.config.get("architectures") or [])
    has_word_tags = {"B-", "I-"} <= {str(label)[:2] for label in checkpoint.labels()}
    if "ForTokenClassification" in architectures or (has_word_tags and not architectures):
        raise MtmError(
            f"{checkpoint.name} labels each word (token classification), not whole texts."
        )
    if "ForMultipleChoice" in architectures:
        raise MtmError(f"{checkpoint.name} ranks choices, and does not label whole texts.")
    if "ForMaskedLM" in architectures:
        raise MtmError(f"{checkpoint.name} has no trained classification head.")
