"""Settings for fine-tuning that follow the amount of data. A preset's are for a new model."""

import math
from typing import Any

from mtm_tf.config.schema import TrainingConfig

_EPOCHS = 3
_LEAST_STEPS, _EVALUATIONS = 40, 4
_LEAST_BATCH_TOKENS, _TOKENS_A_SENTENCE = 256, 25
# With fewer tokens than this, the rate falls with their root: little data is soon overfitted.
_TOKENS_FOR_FULL_RATE = 50_000
_LEAST_SHARE_OF_RATE = 0.1


def following_the_data(
    preset: TrainingConfig, tokens: float, steps: int | None = None
) -> dict[str, Any]:
    """None exceeds the preset's. `steps` are the user's, if any."""
    per_unit = 1 if preset.batch_unit == "tokens" else _TOKENS_A_SENTENCE
    batch_tokens = max(2 * math.sqrt(tokens), _LEAST_BATCH_TOKENS)
    batch_size = min(round(batch_tokens / per_unit), preset.batch_size)
    needed = math.ceil(_EPOCHS * tokens / (batch_size * per_unit * preset.accumulation))
    steps = steps or min(max(needed, _LEAST_STEPS), preset.steps)
    share = min(max(math.sqrt(tokens / _TOKENS_FOR_FULL_RATE), _LEAST_SHARE_OF_RATE), 1)
    return {
        "steps": steps,
        "batch_size": batch_size,
        "learning_rate": float(f"{preset.learning_rate * share:.2g}"),
        "warmup_steps": min(steps // 10, preset.warmup_steps),
        "evaluate_every": min(math.ceil(steps / _EVALUATIONS), preset.evaluate_every),
    }
