"""The one training loop: it steps, scores, saves and stops, for any trainer's `train_step`."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

import keras
import numpy as np
import tensorflow as tf

from mtm_tf.config.schema import TrainingConfig
from mtm_tf.data.batches import Batch, Position
from mtm_tf.errors import MtmError
from mtm_tf.model_folder import Weights
from mtm_tf.terminal import progress, say
from mtm_tf.training.checkpoints import Checkpoints, RunState
from mtm_tf.training.distribution import agree, distributed_step
from mtm_tf.training.optimizers import learning_rate

_SECONDS_BETWEEN_CHECKPOINTS = 300
_STEPS_BETWEEN_SCALARS = 10


@dataclass
class TrainingLoop:
    """Scalars go to the default `tf.summary` writer."""

    trainer: keras.Model
    batches_from: Callable[[Position], tf.data.Dataset]
    score: Callable[[Weights], dict[str, float]]
    save_best: Callable[[Weights], None]
    checkpoints: Checkpoints
    config: TrainingConfig
    strategy: tf.distribute.Strategy
    is_chief: bool

    def run(self) -> RunState:
        """Trains from the last checkpoint until the steps or the patience run out."""
        state = self.checkpoints.restore(self.trainer)
        if state.step:
            say(f"Resuming after step {state.step}.")
        dataset = self.batches_from(Position(*state.position))
        step = distributed_step(self.trainer, self.strategy, dataset.element_spec[0])
        batches = iter(dataset)
        saved_at = time.monotonic()
        with progress("Training", self.config.steps, state.step) as advance:
            while not self._finished(state):
                self._update(state, step, *next(batches))
                advance(1)
                due = (
                    state.step % self.config.evaluate_every == 0 or state.step == self.config.steps
                )
                if due:
                    self._evaluate(state)
                if self.is_chief and (
                    due or time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS
                ):
                    self._checkpoint(state)
                    saved_at = time.monotonic()
        return state

    def _finished(self, state: RunState) -> bool:
        stale = state.evaluations_since_best(self.config.dev_metric)
        return state.step >= self.config.steps or stale >= (self.config.patience or math.inf)

    def _update(self, state: RunState, step: Callable, batch: Batch, position: Position) -> None:
        started = time.monotonic()
        state.step += 1
        rate = learning_rate(self.config, state.step)
        self.trainer.optimizer.learning_rate = rate
        logs = {name: float(value) for name, value in step(batch).items()}
        if not math.isfinite(logs["loss"]):
            raise _diverged(state)
        tokens = int(np.count_nonzero(batch.target_mask))
        state.position = int(position.block), int(position.batch)
        state.target_tokens += tokens
        state.recent_losses.append(logs["loss"])
        if state.step % _STEPS_BETWEEN_SCALARS == 0:
            speed = tokens / (time.monotonic() - started)
            _log("train", {**logs, "learning_rate": rate, "target_tokens_per_second": speed}, state)

    def _evaluate(self, state: RunState) -> None:
        weights = self._sound_weights(state)
        scores = {name: agree(value, self.strategy) for name, value in self.score(weights).items()}
        loss = fmean(state.recent_losses)
        state.history.append({"step": state.step, "loss": loss, **scores})
        state.recent_losses.clear()
        _log("dev", scores, state)
        shown = ", ".join(f"{name} {value:.1f}" for name, value in scores.items())
        say(f"Step {state.step}: loss {loss:.3f}; dev {shown}")
        rank = state.ranked_steps(self.config.dev_metric).index(state.step)
        if self.is_chief and rank < self.config.average_best:
            self.checkpoints.save_weights(state.step, weights)
        if self.is_chief and rank == 0:
            self.save_best(weights)

    def _checkpoint(self, state: RunState) -> None:
        self._sound_weights(state)
        self.checkpoints.save(self.trainer, state)
        best = state.ranked_steps(self.config.dev_metric)[: self.config.average_best]
        self.checkpoints.keep_weights(best)

    def _sound_weights(self, state: RunState) -> Weights:
        weights = self.trainer.model.get_named_weights()
        if not all(np.isfinite(weight).all() for weight in weights.values()):
            raise _diverged(state)
        return weights


def _diverged(state: RunState) -> MtmError:
    return MtmError(
        f"Training stopped at step {state.step}: the loss or the weights are no longer finite. "
        "Earlier checkpoints are kept. Try a lower training.learning_rate or a longer warm-up."
    )


def _log(group: str, values: dict[str, float], state: RunState) -> None:
    for name, value in values.items():
        tf.summary.scalar(f"{group}/{name}", value, step=state.step)
