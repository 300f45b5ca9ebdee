"""A translator of transformers', under our names for its weights."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from mtm_tf.errors import MtmError
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.storage.folder import folder_fingerprint
from mtm_tf.storage.source import ModelSource
from mtm_tf.storage.tensors import Weights
from mtm_tf.text.vocabulary import Vocabulary

# Saving keeps one of the names that share a table, and not always the same one.
INPUT_TABLES = "shared", "encoder.embed_tokens", "decoder.embed_tokens"
OUTPUT_TABLE = "lm_head"


@dataclass(frozen=True)
class ConvertedCheckpoint(ModelSource):
    checkpoint: Checkpoint
    converted_vocabulary: Vocabulary
    convert: Callable[[Weights], Weights]

    def weights(self) -> Weights:
        try:
            return self.convert(self.checkpoint.weights())
        except KeyError as error:
            raise MtmError(f"{self.checkpoint.name} lacks the weight {error}.") from None

    def vocabulary(self) -> Vocabulary:
        return self.converted_vocabulary

    def fingerprint(self) -> str:
        weight_files = self.checkpoint.weight_files()
        return folder_fingerprint(self.card, self.checkpoint.folder, weight_files)

    def lasting_location(self) -> str:
        return self.checkpoint.lasting_location


def table_among(weights: Weights, *names: str) -> np.ndarray:
    name = next((name for name in names if f"{name}.weight" in weights), names[0])
    return weights[f"{name}.weight"]


def rename(weights: Weights, modules: Mapping[str, str]) -> Weights:
    """The weights of PyTorch's linear and normalisation modules, given as `{ours: theirs}`."""
    renamed = {}
    for ours, theirs in modules.items():
        weight = weights[f"{theirs}.weight"]
        kind = "kernel" if weight.ndim == 2 else "scale"
        renamed[f"{ours}.{kind}"] = np.ascontiguousarray(weight.T)
        if f"{theirs}.bias" in weights:
            renamed[f"{ours}.bias"] = weights[f"{theirs}.bias"]
    return renamed


def activation(name: str) -> str:
    """Our name for one of transformers' activations."""
    return {"silu": "swish", "gelu_new": "gelu_tanh"}.get(name, name)
