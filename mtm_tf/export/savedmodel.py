"""A SavedModel with text in and text out, and a label too if it has a classifier."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import tensorflow as tf

from mtm_tf.errors import MtmError
from mtm_tf.files import atomic, require_unused
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.text.links import SPACED_LINKS
from mtm_tf.translation.translator import Translator

if TYPE_CHECKING:
    from mtm_tf.rewards.model import ModelClassifier


def export_savedmodel(
    translator: Translator, out: str | Path, classifier: str | Path | None = None, **search: Any
) -> None:
    """Writes `translator`, with its tokenizer and search, to the new folder `out`.

    `serving_default` takes `text`, strings of shape `[batch]`, and gives `translation`. With a
    `classifier`, a folder or `hf://ID`, it also gives `label` and `probabilities`.
    """
    require_unused(Path(out))
    if translator.glossary or translator.memory:
        raise MtmError("A SavedModel cannot hold a glossary or a memory. Load the model without.")
    if translator.engine:
        raise MtmError("A SavedModel searches in TensorFlow. Load the model without an engine.")
    config = translator.card.search.replace(**{**search, "n_best": 1})
    module = tf.Module()
    module.model_weights = [weight.value for weight in translator.model.weights]
    module.subwords = translator.subwords
    labeller = _load_classifier(classifier) if classifier else None
    if labeller:
        module.classifier = labeller.model.network, labeller.model.tokenizer

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, name="text")], autograph=False)
    def serve(text: tf.Tensor) -> dict[str, tf.Tensor]:
        best = translator.outputs(config, text, tf.constant([config.seed, 0])).translations[:, 0]
        return {"translation": best, **(_labels(best, labeller) if labeller else {})}

    with atomic(Path(out)) as draft:
        tf.saved_model.save(module, str(draft), signatures=serve)


def _load_classifier(location: str | Path) -> "ModelClassifier":
    """A new one, since a used RoBERTa tokenizer would export the words in its cache."""
    if (checkpoint := Checkpoint.find(location)) is None:
        raise MtmError(
            f"{location} is not a classifier's folder or hf://ID. Only those can be exported."
        )

    from mtm_tf.rewards.model import ModelClassifier

    return ModelClassifier.load(checkpoint)


def _labels(texts: tf.Tensor, classifier: "ModelClassifier") -> dict[str, tf.Tensor]:
    """What `classify` does, in the graph. Blank text's label is empty, or NaN in a regression."""
    texts = tf.strings.strip(texts)
    bare = tf.strings.strip(tf.strings.regex_replace(texts, SPACED_LINKS, " "))
    outputs, blank = classifier.predict_tensor(tf.where(bare == "", texts, bare)), texts == ""
    if not classifier.labels:
        return {"label": tf.where(blank, float("nan"), outputs[:, 0])}
    labels = tf.gather(classifier.labels, tf.argmax(outputs, axis=1))
    return {
        "label": tf.where(blank, "", labels),
        "probabilities": tf.where(blank[:, None], 0.0, outputs),
    }
