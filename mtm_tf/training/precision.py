"""The precision that a run trains in, unless the user names one."""

import os
from pathlib import Path

from mtm_tf.config.schema import ModelConfig, TransformerConfig
from mtm_tf.startup import load_tensorflow
from mtm_tf.storage.source import ModelSource

# The narrowest width that has been measured.
_LEAST_WIDTH = 256
# NVIDIA's compute capabilities: Volta, and Ampere.
_FLOAT16_UNITS, _BFLOAT16_UNITS = (7, 0), (8, 0)
_PROCESSOR = Path("/proc/cpuinfo")


def fastest_precision(model: ModelConfig, start: ModelSource | None = None) -> str:
    """A mixed one where the device has units for it, for a new model that is wide enough."""
    width = model.width if isinstance(model, TransformerConfig) else model.units
    if start or width < _LEAST_WIDTH:
        return "float32"
    if capabilities := _gpu_capabilities():
        if min(capabilities) >= _BFLOAT16_UNITS:
            return "mixed_bfloat16"
        return "mixed_float16" if min(capabilities) >= _FLOAT16_UNITS else "float32"
    native = _PROCESSOR.exists() and "avx512_bf16" in _PROCESSOR.read_text()
    onednn = os.environ.get("TF_ENABLE_ONEDNN_OPTS") != "0"
    return "mixed_bfloat16" if native and onednn else "float32"


def _gpu_capabilities() -> list[tuple[int, int]]:
    load_tensorflow()
    import tensorflow as tf

    details = map(tf.config.experimental.get_device_details, tf.config.get_visible_devices("GPU"))
    return [each.get("compute_capability", (0, 0)) for each in details]
