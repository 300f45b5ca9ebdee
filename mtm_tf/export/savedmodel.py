"""A SavedModel with text in and text out, and a label too if it has a classifier."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import keras
import tensorflow as tf

from mtm_tf.errors import MtmError
from mtm_tf.files import atomic, require_unused
from mtm_tf.keras_internals import all_layers, forget_words
from mtm_tf.messages import same_log_level
from mtm_tf.rewards.loading import AnyClassifier, load_classifier
from mtm_tf.rewards.predictions import LIKELY
from mtm_tf.text.links import SPACED_LINKS
from mtm_tf.translation.translator import Translator

if TYPE_CHECKING:
    from mtm_tf.rewards.model import ModelClassifier


def export_savedmodel(
    translator: Translator,
    out: str | Path,
    classifier: AnyClassifier | None = None,
    *,
    labels: Sequence[str] | None = None,
    logits: bool | None = None,
    **search: Any,
) -> None:
    """Writes a SavedModel whose `serving_default` takes `text` and gives `translation`.

    Example:
        export_savedmodel(Translator.load("runs/eu-es"), "serving/eu-es/1", beam=2)

    Args:
        translator: Exported with its tokenizer and search.
        out: A new folder.
        classifier: A folder, `hf://ID` or a Keras model, to give `label` and `probabilities` too.
        labels: As in `ClassifierReward`.
        logits: As in `ClassifierReward`.
        **search: Search settings, which are fixed at export.
    """
    require_unused(Path(out))
    if translator.glossary or translator.memory:
        raise MtmError("A SavedModel cannot hold a glossary or a memory. Load the model without.")
    if translator.graph.engine:
        raise MtmError("A SavedModel searches in TensorFlow. Load the model without an engine.")
    translator = translator.merged()
    config = translator.card.search.replace(**{**search, "n_best": 1})
    module = tf.Module()
    module.model_weights = [weight.value for weight in translator.model.weights]
    module.subwords = translator.subwords
    labeller = None if classifier is None else _exportable(classifier, labels, logits)
    if labeller:
        module.classifier = _variables_and_tables(labeller.model)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, name="text")], autograph=False)
    def serve(text: tf.Tensor) -> dict[str, tf.Tensor]:
        outputs = translator.graph.outputs(config, text, tf.constant([config.seed, 0]))
        best = outputs.translations[:, 0]
        return {"translation": best, **(_labels(best, labeller) if labeller else {})}

    # TensorFlow sets absl's level as it saves, which would hide all later progress.
    with atomic(Path(out)) as draft, same_log_level():
        tf.saved_model.save(module, str(draft), signatures=serve)


def _exportable(
    classifier: AnyClassifier, labels: Sequence[str] | None, logits: bool | None
) -> ModelClassifier:
    # Late, because keras-nlp is slow to import.
    from mtm_tf.rewards.model import ModelClassifier

    if not isinstance(loaded := load_classifier(classifier, labels, logits), ModelClassifier):
        raise MtmError("Only a classifier that is a model can be exported: no service or function.")
    # Words that it has classified must not go into the export.
    for layer in all_layers(loaded.model):
        forget_words(layer)
    return loaded


def _variables_and_tables(model: keras.Model) -> list[Any]:
    """What the graph reads. With the Keras model itself tracked, TF Serving finds no variable."""
    parts = (
        part for layer in all_layers(model) for part in tf.train.TrackableView(layer).descendants()
    )
    tables = {
        id(p): p for p in parts if isinstance(p, tf.saved_model.experimental.TrackableResource)
    }
    return [*(variable.value for variable in model.variables), *tables.values()]


def _labels(texts: tf.Tensor, classifier: ModelClassifier) -> dict[str, tf.Tensor]:
    """What `classify` does, in the graph. Blank text's label is empty, or NaN in a regression."""
    texts = tf.strings.strip(texts)
    bare = tf.strings.strip(tf.strings.regex_replace(texts, SPACED_LINKS, " "))
    outputs, blank = classifier.predict_tensor(tf.where(bare == "", texts, bare)), texts == ""
    if not classifier.labels:
        return {"label": tf.where(blank, float("nan"), outputs[:, 0])}
    if classifier.multi_label:
        likely = tf.where(outputs > LIKELY, [f",{name}" for name in classifier.labels], "")
        labels = tf.strings.regex_replace(tf.strings.reduce_join(likely, axis=1), "^,", "")
    else:
        labels = tf.gather(classifier.labels, tf.argmax(outputs, axis=1))
    return {
        "label": tf.where(blank, "", labels),
        "probabilities": tf.where(blank[:, None], 0.0, outputs),
    }
