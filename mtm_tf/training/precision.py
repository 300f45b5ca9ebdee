"""The precision that a run trains in, unless the user names one."""

import os
from pathlib import Path

from mtm_tf.config.schema import ModelConfig, TransformerConfig
from mtm_tf.terminal import load_tensorflow

# Narrower products gain less than the casts around them cost.
_LEAST_WIDTH = 256


def fastest_precision(model: ModelConfig) -> str:
    """bfloat16 where it is measured to be faster: on oneDNN, with the processor's own support."""
    width = model.width if isinstance(model, TransformerConfig) else model.units
    processor = Path("/proc/cpuinfo")
    native = processor.exists() and "avx512_bf16" in processor.read_text()
    if width < _LEAST_WIDTH or not native or os.environ.get("TF_ENABLE_ONEDNN_OPTS") == "0":
        return "float32"
    load_tensorflow()
    import tensorflow as tf

    return "float32" if tf.config.list_physical_devices("GPU") else "mixed_bfloat16"
