"""Named arrays, and the safetensors files that hold them."""

import hashlib
from pathlib import Path

import numpy as np
import safetensors.numpy

from mtm_tf.errors import MtmError

type Weights = dict[str, np.ndarray]


def read_tensors(path: Path) -> dict[str, np.ndarray]:
    try:
        return safetensors.numpy.load_file(path)
    except safetensors.SafetensorError as error:
        raise MtmError(f"{path} is damaged: {error}") from None


def weights_checksum(weights: Weights) -> str:
    """The same whichever file format they came from."""
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(name.encode())
        digest.update(np.ascontiguousarray(weights[name]).data)
    return digest.hexdigest()
