"""Lets `keras.saving.load_model` find our classes after a bare `import mtm_tf`.

That import loads neither Keras nor the classes. So each name gets a stand-in, which imports the
real class when a file asks for it.
"""

from importlib import import_module
from types import ModuleType
from typing import Any

import wrapt

_LAYERS = (
    "AdditiveAttention AttentionHistory ConditionalDecoder DecoderBlock Embedding EncoderBlock "
    "FeedForward GRUCell LSTMCell LayerNorm Linear MultiHeadAttention RelativePositions "
    "SharedEmbedding"
)
MODULES = {
    **dict.fromkeys(_LAYERS.split(), "layers"),
    "ClassifierTrainer": "training.classifier",
    "FusedAdam": "training.optimizers",
    "LikelihoodTrainer": "training.likelihood",
    "PolicyTrainer": "adaptation.policy",
    "Recurrent": "models",
    "TextModel": "pretrained.bert",
    "Transformer": "models",
    "Translator": "translation.translator",
    "WarmupDecay": "training.schedules",
}


class _StandIn:
    def __init__(self, name: str) -> None:
        self._name = name

    def from_config(self, config: dict[str, Any]) -> Any:
        module = import_module(f"mtm_tf.{MODULES[self._name]}")
        return getattr(module, self._name).from_config(config)


def register_with_keras() -> None:
    """Now if Keras is loaded, or else as soon as it is."""
    wrapt.register_post_import_hook(_add_stand_ins, "keras")


def _add_stand_ins(keras: ModuleType) -> None:
    for name in MODULES:
        keras.saving.get_custom_objects().setdefault(f"mtm_tf>{name}", _StandIn(name))
