"""The precision that a run trains in, unless the user names one."""

import os
from pathlib import Path

from mtm_tf.config.schema import ModelConfig, TransformerConfig
from mtm_tf.startup import load_tensorflow
from mtm_tf.storage.source import ModelSource

# The narrowest width that has been measured.
_LEAST_WIDTH = 256
_PROCESSOR = Path("/proc/cpuinfo")


def fastest_precision(model: ModelConfig, start: ModelSource | None = None) -> str:
    """bfloat16 where it is measured to be faster and as accurate: for a new model, on oneDNN."""
    width = model.width if isinstance(model, TransformerConfig) else model.units
    native = _PROCESSOR.exists() and "avx512_bf16" in _PROCESSOR.read_text()
    onednn = os.environ.get("TF_ENABLE_ONEDNN_OPTS") != "0"
    if start or width < _LEAST_WIDTH or not (native and onednn):
        return "float32"
    load_tensorflow()
    import tensorflow as tf

    return "float32" if tf.config.list_physical_devices("GPU") else "mixed_bfloat16"
