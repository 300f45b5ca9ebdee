"""What a run computes on."""

import ctypes
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import tensorflow as tf

from mtm_tf.messages import say, warn

_DRIVER_GPUS = Path("/proc/driver/nvidia/gpus")


def announce_devices(strategy: tf.distribute.Strategy) -> None:
    gpus, replicas = tf.config.list_logical_devices("GPU"), strategy.num_replicas_in_sync
    if replicas > 1:
        own = map(tf.DeviceSpec.from_string, strategy.extended.worker_devices)
        names = ", ".join(f"{device.device_type}:{device.device_index}" for device in own)
        say(f"Using {replicas} devices. This process has {names}.")
    else:
        say("Using one GPU." if gpus else "Using the CPU.")
    warn_of_unused_gpu()


@cache
def warn_of_unused_gpu() -> None:
    hidden_on_purpose = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if not (hidden_on_purpose or tf.config.list_physical_devices("GPU")) and _has_nvidia_gpu():
        warn(
            "This machine has an NVIDIA GPU that TensorFlow cannot use. Install mtm_tf with its "
            "gpu extra (pip install '.[gpu]'), and check the driver with nvidia-smi."
        )


def give_back_memory() -> None:
    """glibc keeps what one thread has freed from all others, which can double a run's memory."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _has_nvidia_gpu() -> bool:
    if any(_DRIVER_GPUS.glob("*")):
        return True
    # WSL has the tool, but not the driver's folder.
    tool = shutil.which("nvidia-smi")
    return bool(tool and subprocess.run([tool, "-L"], capture_output=True).returncode == 0)
