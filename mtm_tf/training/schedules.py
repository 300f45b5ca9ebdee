"""The learning rate of each update."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import keras
from keras import ops

from mtm_tf.config.schema import TrainingConfig
from mtm_tf.errors import ArgumentError
from mtm_tf.layers.component import serializable
from mtm_tf.layers.tensors import Tensor

_DECAYS = "linear", "inverse_sqrt", "none"


@serializable
@dataclass
class WarmupDecay(keras.optimizers.schedules.LearningRateSchedule):
    """A linear warm-up to a peak, and then a decay.

    Example:
        keras.optimizers.Adam(WarmupDecay(peak=0.003, warmup_steps=100, steps=8000))

    Args:
        peak: The highest rate.
        warmup_steps: The number of the update that reaches it.
        steps: The number of the last update, after which a linear decay reaches zero.
        decay: `linear`, `inverse_sqrt` or `none`.
    """

    peak: float
    warmup_steps: int
    steps: int
    decay: str = "linear"

    def __post_init__(self) -> None:
        if self.decay not in _DECAYS:
            raise ArgumentError(f"decay must be one of {', '.join(_DECAYS)}.")

    @classmethod
    def of(cls, config: TrainingConfig) -> Self:
        return cls(config.learning_rate, config.warmup_steps, config.steps, config.decay)

    def __call__(self, step: Tensor) -> Tensor:
        """The rate after `step` updates."""
        number, warmup = ops.cast(step, "float32") + 1, max(self.warmup_steps, 1)
        if self.decay == "linear":
            decayed = ops.relu(self.steps + 1 - number) / max(self.steps + 1 - warmup, 1)
        elif self.decay == "inverse_sqrt":
            decayed = ops.sqrt(warmup / number)
        else:
            decayed = 1.0
        return self.peak * ops.where(number <= warmup, number / warmup, decayed)

    def get_config(self) -> dict[str, Any]:
        return asdict(self)
