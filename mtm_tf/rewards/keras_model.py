"""A user's own Keras or keras-nlp model as a frozen classifier."""

import hashlib
from functools import partial
from typing import Any

import keras
import tensorflow as tf

from mtm_tf.errors import MtmError
from mtm_tf.files import fingerprint
from mtm_tf.keras_internals import all_layers
from mtm_tf.pretrained.bert import TextModel
from mtm_tf.rewards.model import BertClassifier, ModelClassifier
from mtm_tf.rewards.scores import ScoreFormat

_BYTES_A_TOKEN = 4
_GIVES_LOGITS = {"linear": True, "log_softmax": True, "softmax": False, "sigmoid": False}


def classifier_of(model: keras.Model, form: ScoreFormat) -> ModelClassifier:
    # What `ModelCheckpoint` saves during `train_classifier`.
    if isinstance(inner := getattr(model, "model", None), TextModel):
        return BertClassifier(inner, model.name, form, partial(model_fingerprint, inner))
    return KerasClassifier(model, form)


class KerasClassifier(ModelClassifier):
    """The model takes strings, or has a `preprocessor` that does, as keras-nlp's tasks have."""

    def __init__(self, model: keras.Model, form: ScoreFormat) -> None:
        self.model, name = model, type(model).__name__
        self._preprocessor = getattr(model, "preprocessor", None)
        inputs = getattr(model, "inputs", None) or []
        if self._preprocessor is None and any(each.dtype != "string" for each in inputs):
            raise MtmError(f"The {name} model must take strings, or have a preprocessor that does.")
        self._takes_a_column = [len(each.shape) for each in inputs] == [2]

        # Also builds a model that has not been called yet, which a graph's loop could not.
        sample = self.outputs(self.prepare(tf.constant(["text"]))[0])
        if not tf.is_tensor(sample) or sample.shape.rank > 2:
            raise MtmError(f"The {name} model must give one row of scores for each text.")
        columns = int(tf.size(sample))
        if form.logits is None:
            form = form._replace(logits=_gives_logits(model))
        if form.logits is None and (columns > 1 or form.labels):
            raise MtmError(
                f"The {name} model does not show whether its outputs are logits. Pass logits=True "
                "or logits=False."
            )
        if columns == 1 and form.logits is False and not form.labels:
            raise MtmError(
                f"The {name} model gives one probability. Pass labels=[its absence, its class]."
            )
        super().__init__(
            model, name, form, columns, lambda: form.identity(model_fingerprint(model))
        )

    def prepare(self, texts: tf.Tensor) -> tuple[Any, tf.Tensor]:
        lengths = 1 + tf.strings.length(texts) // _BYTES_A_TOKEN
        if self._preprocessor is None:
            return texts[:, None] if self._takes_a_column else texts, lengths
        inputs = self._preprocessor(texts)
        if _has_padding(inputs):
            lengths = tf.maximum(
                tf.math.count_nonzero(inputs["padding_mask"], 1, dtype=tf.int32), 1
            )
        return inputs, lengths

    def outputs(self, inputs: Any) -> tf.Tensor:
        if _has_padding(inputs) and self._takes_any_length():
            # keras-nlp pads to 512 tokens, about 20 times the work that a tweet needs.
            used = tf.reduce_any(tf.cast(inputs["padding_mask"], tf.bool), axis=0)
            end = tf.reduce_max(tf.where(used)) + 1
            inputs = {name: tensor[:, :end] for name, tensor in inputs.items()}
        return self.model(inputs, training=False)

    def _takes_any_length(self) -> bool:
        """Only a keras-nlp task is known to ignore its padding."""
        is_task = hasattr(self.model, "backbone") and hasattr(self.model, "num_classes")
        return is_task and all(each.shape[1] is None for each in self.model.inputs)


def _has_padding(inputs: Any) -> bool:
    return isinstance(inputs, dict) and "padding_mask" in inputs


def _gives_logits(model: Any) -> bool | None:
    """From the last operation, or else from the loss. `None` where neither shows it."""
    last = model
    while hasattr(last, "operations") or isinstance(last, keras.Sequential):
        last = (last.layers if isinstance(last, keras.Sequential) else last.operations)[-1]
    if type(last).__name__ in ("Softmax", "Sigmoid"):
        return False
    if isinstance(last, keras.layers.Dense | keras.layers.Activation):
        activation = getattr(last.activation, "__name__", "")
        if activation in _GIVES_LOGITS:
            return _GIVES_LOGITS[activation]
    return getattr(model.loss, "from_logits", None)


def model_fingerprint(model: keras.Model) -> str:
    """Of the weights and the vocabularies. Layers' names differ from one process to the next."""
    weights = [hashlib.sha256(weight.numpy().tobytes()).hexdigest() for weight in model.weights]
    readers = [layer for layer in all_layers(model) if hasattr(layer, "get_vocabulary")]
    return fingerprint(weights, [list(map(str, layer.get_vocabulary())) for layer in readers])
