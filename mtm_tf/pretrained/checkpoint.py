"""The files of a Hugging Face model. No pickle is ever opened, so loading runs no code."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from mtm_tf.errors import MtmError
from mtm_tf.files import checksum, fingerprint, read_json
from mtm_tf.storage.folder import folder_fingerprint
from mtm_tf.storage.source import ModelSource
from mtm_tf.storage.tensors import Weights, read_tensors
from mtm_tf.text.vocabulary import Vocabulary

_SAFETENSORS, _H5 = "model*.safetensors", "tf_model.h5"
_SMALL_FILES = [
    "config.json",
    "tokenizer*.json",
    "vocab.*",
    "merges.txt",
    "*.spm",
    "s*piece*.model",
]
_TF_LEAVES = {"kernel": "weight", "gamma": "weight", "embeddings": "weight", "beta": "bias"}


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    config: dict[str, Any]

    @classmethod
    def find(cls, location: str | Path) -> "Checkpoint | None":
        """Downloads `hf://ID` or opens a folder. Gives `None` if transformers did not write it."""
        name = str(location)
        folder = _download(name) if name.startswith("hf://") else Path(location)
        if (folder / "run.json").is_file():
            folder /= "model"
        config = read_json(folder / "config.json") if (folder / "config.json").is_file() else {}
        return (
            cls(name, folder, config)
            if isinstance(config, dict) and "model_type" in config
            else None
        )

    def labels(self) -> list[str]:
        """A classifier's label names, as transformers reads them. A regression has none."""
        names = self.config.get("id2label") or {}
        count = len(names) or self.config.get("num_labels", 2)
        return [names.get(str(i), f"LABEL_{i}") for i in range(count) if count > 1]

    def small_files(self) -> list[Path]:
        return sorted({path for pattern in _SMALL_FILES for path in self.folder.glob(pattern)})

    def fingerprint(self) -> str:
        weights = [*sorted(self.folder.glob(_SAFETENSORS)), *self.folder.glob(_H5)]
        return fingerprint(list(map(checksum, self.small_files() + weights)))

    def optional_json(self, name: str) -> dict[str, Any]:
        return read_json(self.folder / name) if (self.folder / name).exists() else {}

    def weights(self) -> Weights:
        """float32 weights, named and laid out as PyTorch has them, without a leading `model.`."""
        if files := sorted(self.folder.glob(_SAFETENSORS)):
            weights = {name: value for file in files for name, value in read_tensors(file).items()}
        elif (self.folder / _H5).exists():
            weights = _read_h5(self.folder / _H5)
        else:
            raise MtmError(f"{self.name} has neither model.safetensors nor {_H5}.")
        return {
            k.removeprefix("model."): v.astype(np.float32, copy=False) for k, v in weights.items()
        }


@dataclass(frozen=True)
class ConvertedCheckpoint(ModelSource):
    """A translator of transformers', under our names for its weights."""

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
        return folder_fingerprint(self.card, self.checkpoint.folder)


def rename(weights: Weights, modules: Mapping[str, str]) -> Weights:
    """The weights of PyTorch's linear and normalisation modules, given as `{ours: theirs}`."""
    renamed = {}
    for ours, theirs in modules.items():
        weight = weights[f"{theirs}.weight"]
        renamed[f"{ours}.{'kernel' if weight.ndim == 2 else 'scale'}"] = np.ascontiguousarray(
            weight.T
        )
        if f"{theirs}.bias" in weights:
            renamed[f"{ours}.bias"] = weights[f"{theirs}.bias"]
    return renamed


def activation(name: str) -> str:
    """Our name for one of transformers' activations."""
    return {"silu": "swish", "gelu_new": "gelu_tanh"}.get(name, name)


@cache
def _download(name: str) -> Path:
    # Late, because it is slow to import and most commands never need it.
    from huggingface_hub import snapshot_download

    repository, _, revision = name.removeprefix("hf://").partition("@")
    try:
        # The second format is fetched only if the first is absent.
        for weights in _SAFETENSORS, _H5:
            patterns = [*_SMALL_FILES, weights]
            folder = Path(
                snapshot_download(repository, revision=revision or None, allow_patterns=patterns)
            )
            if any(folder.glob(weights)):
                break
    except (OSError, ValueError) as error:
        raise MtmError(f"Cannot download {name}: {str(error).splitlines()[0]}") from None
    return folder


def _read_h5(path: Path) -> Weights:
    """Reads what transformers' TensorFlow models saved: many OPUS models' only safe format."""
    import h5py

    weights = {}

    def read(name: str, node: h5py.HLObject) -> None:
        if not isinstance(node, h5py.Dataset):
            return
        if node.external or node.is_virtual:
            raise MtmError(f"{path} refers to data in other files.")
        *scopes, leaf = name.removesuffix(":0").split("/")
        # Keras's own scopes come before the module's name.
        module = re.fullmatch(r".*\b((?:shared|encoder|decoder)\b.*)", ".".join(scopes))
        key = f"{module[1]}.{_TF_LEAVES.get(leaf, leaf)}" if module else leaf
        weights[key] = node[()].T if leaf == "kernel" else node[()]

    with h5py.File(path) as file:
        file.visititems(read)
    return weights
