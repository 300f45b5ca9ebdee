"""The three formats of transformers' weights, all read with PyTorch's names and layout."""

import pickle
import re
from importlib import metadata
from pathlib import Path

# It gives NumPy the bfloat16 in which many checkpoints are saved.
import ml_dtypes  # noqa: F401
import numpy as np
from packaging.version import Version

from mtm_tf.errors import MtmError
from mtm_tf.pretrained.pickled import read_pickled
from mtm_tf.storage.tensors import Weights, read_tensors

SAFETENSORS, H5, PICKLED = FORMATS = "model*.safetensors", "tf_model*.h5", "pytorch_model*.bin"
# Before this version, a pickle could run code even with `weights_only` (CVE-2025-32434).
_SAFE_TORCH = Version("2.6")
_TF_LEAVES = {"kernel": "weight", "gamma": "weight", "embeddings": "weight", "beta": "bias"}


def read_weights(path: Path) -> Weights:
    readers = {".safetensors": read_tensors, ".h5": _read_h5, ".bin": _read_bin}
    weights = readers[path.suffix](path)
    return {name: value.astype(np.float32, copy=False) for name, value in weights.items()}


def can_read_pickles() -> bool:
    try:
        return Version(metadata.version("torch")) >= _SAFE_TORCH
    except metadata.PackageNotFoundError:
        return False


def _read_bin(path: Path) -> Weights:
    try:
        return read_pickled(path)
    except pickle.UnpicklingError, RuntimeError, EOFError, AttributeError:
        raise MtmError(f"{path} is damaged, or holds more than weights.") from None


def _read_h5(path: Path) -> Weights:
    """What transformers' TensorFlow models saved."""
    import h5py

    weights = {}

    def read(name: str, node: h5py.HLObject) -> None:
        if not isinstance(node, h5py.Dataset):
            return
        if node.external or node.is_virtual:
            raise MtmError(f"{path} refers to data in other files.")
        weights[_torch_name(name)] = node[()].T if name.endswith("kernel:0") else node[()]

    try:
        with h5py.File(path) as file:
            file.visititems(read)
    except OSError:
        raise MtmError(f"{path} is damaged.") from None
    return weights


def _torch_name(name: str) -> str:
    """`bert/tf_bert_model/bert/encoder/layer_._0/…/kernel:0` is `bert.encoder.layer.0.….weight`."""
    # The file's group for a layer comes first, and then often the scope of the model's class.
    inner = re.sub(r"^(?:.*/)?tf_?[a-z][^/]*/", "", name.partition("/")[2] or name)
    *modules, leaf = inner.removesuffix(":0").replace("_._", "/").split("/")
    # A layer that is built twice repeats its own name.
    path = re.sub(r"^([\w.]+)\.\1(?=\.|$)", r"\1", ".".join(modules))
    return f"{path}.{_TF_LEAVES.get(leaf, leaf)}" if path else leaf
