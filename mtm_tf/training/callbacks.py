"""The callbacks that make a `fit` into a resumable run."""

import math
import time
from collections.abc import Callable
from statistics import fmean
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from mtm_tf.config.schema import TrainingConfig
from mtm_tf.errors import BudgetSpent, MtmError
from mtm_tf.messages import say
from mtm_tf.storage.tensors import Weights
from mtm_tf.training.checkpoints import Checkpoints
from mtm_tf.training.cluster import this_worker
from mtm_tf.training.distribution import from_every_worker
from mtm_tf.training.loop import Logs
from mtm_tf.training.schedules import WarmupDecay
from mtm_tf.training.state import RunState

_SECONDS_BETWEEN_CHECKPOINTS = 300
_STEPS_BETWEEN_SCALARS = 10


class DevScoring(keras.callbacks.Callback):
    """Adds scores to each epoch's logs as `val_NAME`, for the callbacks after it to monitor.

    Example:
        def score():
            outputs = translator.translate(sources)
            return {"chrf": sacrebleu.corpus_chrf(outputs, [references]).score}

        stop = keras.callbacks.EarlyStopping("val_chrf", mode="max")
        translator.fit(dataset, epochs=9, callbacks=[DevScoring(score), stop])

    Args:
        score: Gives the scores of the model as it stands, by name.
    """

    def __init__(self, score: Callable[[], Logs]) -> None:
        super().__init__()
        self._score = score

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        try:
            scores = self._score()
        except BudgetSpent:
            self.model.stop_training = True
            return
        # The workers' mean, so that all decide alike even where GPUs round differently.
        everyone = from_every_worker(list(scores.values()), self.model.distribute_strategy)
        if len(everyone) > 1:
            scores = dict(zip(scores, everyone.mean(axis=0).tolist(), strict=True))
        logs.update({f"val_{name}": value for name, value in scores.items()})


class FollowSchedule(keras.callbacks.Callback):
    """Sets the rate of each update. A change by another callback scales the rest of the schedule.

    An optimizer that held the schedule itself would refuse `ReduceLROnPlateau`.
    """

    def __init__(self, config: TrainingConfig, state: RunState) -> None:
        super().__init__()
        self._rates = np.asarray(WarmupDecay.of(config)(np.arange(config.steps)))
        self._state = state

    def on_train_begin(self, logs: Logs) -> None:
        self._set_rate()

    def on_train_batch_begin(self, batch: int, logs: Logs) -> None:
        if batch == 0:
            self._follow_change()
        self._set_rate()

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        self._follow_change()

    def _set_rate(self) -> None:
        self._rate = np.float32(self._rates[self._state.step] * self._state.rate_factor)
        self.model.optimizer.learning_rate = self._rate

    def _follow_change(self) -> None:
        rate = self.model.optimizer.learning_rate.numpy()
        if self._rate and rate != self._rate:
            self._state.rate_factor *= float(rate / self._rate)
            self._rate = rate


class RecordSteps(keras.callbacks.Callback):
    """Counts each update into the run's state, and stops a run that has diverged."""

    def __init__(self, state: RunState, position: Callable[[], tuple[int, int]]) -> None:
        super().__init__()
        self._state, self._position = state, position

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        state = self._state
        state.step += 1
        if not math.isfinite(logs["loss"]):
            raise _diverged(state)
        positions = from_every_worker(self._position(), self.model.distribute_strategy)
        state.position, *state.other_positions = map(tuple, positions.astype(int).tolist())
        state.target_tokens += int(self.model.last_batch_size)
        for name, value in logs.items():
            recent = (
                state.recent_losses if name == "loss" else state.recent_logs.setdefault(name, [])
            )
            recent.append(value)

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        _require_finite_weights(self.model, self._state)


class Checkpointing(keras.callbacks.Callback):
    """Records each epoch's dev scores, keeps the best weights, and stops when patience ends.

    It writes a checkpoint after every epoch, and every few minutes within one.
    """

    def __init__(
        self,
        checkpoints: Checkpoints,
        state: RunState,
        config: TrainingConfig,
        metric: str,
        save_best: Callable[[Weights, float], None],
    ) -> None:
        super().__init__()
        self._checkpoints, self._state, self._config = checkpoints, state, config
        self._metric, self._save_best = metric, save_best
        self._saved_at = time.monotonic()

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        is_late = time.monotonic() - self._saved_at > _SECONDS_BETWEEN_CHECKPOINTS
        if is_late and self._state.step % self._config.evaluate_every:
            self._save()

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        if self._metric in (scores := _dev_scores(logs)):
            self._record(scores)
            self._keep_if_among_best()
        self._save()
        if self._state.has_lost_patience(self._metric, self._config.patience):
            self.model.stop_training = True

    def _record(self, scores: Logs) -> None:
        state = self._state
        recent = {"loss": state.recent_losses, **state.recent_logs}
        means = {name: fmean(values) for name, values in recent.items()}
        state.history.append({"step": state.step, **means, **scores})
        state.recent_losses, state.recent_logs = [], {}
        trained = ", ".join(f"{name} {value:.3f}" for name, value in means.items())
        scored = ", ".join(f"{name} {round(value, 1)}" for name, value in scores.items())
        say(f"Step {state.step}: {trained}; dev {scored}")

    def _keep_if_among_best(self) -> None:
        rank = self._state.ranked_steps(self._metric).index(self._state.step)
        if this_worker().is_chief and rank < self._config.average_best:
            weights = self.model.model.get_trained_weights()
            self._checkpoints.save_weights(self._state.step, weights)
            if rank == 0:
                self._save_best(weights, self._state.history[-1][self._metric])

    def _save(self) -> None:
        if this_worker().is_chief:
            _require_finite_weights(self.model, self._state)
            self._checkpoints.save(self.model, self._state)
            best = self._state.ranked_steps(self._metric)[: self._config.average_best]
            self._checkpoints.keep_weights(best)
        self._saved_at = time.monotonic()


class StepScalars(keras.callbacks.Callback):
    """Writes to TensorBoard by the run's step. Keras's callback would count anew on resuming."""

    def __init__(self, writer: tf.summary.SummaryWriter, state: RunState, unit: str) -> None:
        super().__init__()
        self._writer, self._state, self._unit = writer, state, unit

    def on_train_batch_begin(self, batch: int, logs: Logs) -> None:
        self._started = time.monotonic()

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        if self._state.step % _STEPS_BETWEEN_SCALARS == 0:
            speed = self.model.last_batch_size / (time.monotonic() - self._started)
            rate = self.model.optimizer.learning_rate.numpy()
            self._write("train", {**logs, "learning_rate": rate, f"{self._unit}_per_second": speed})

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        self._write("dev", _dev_scores(logs))

    def _write(self, group: str, values: Logs) -> None:
        with self._writer.as_default(self._state.step), tf.summary.record_if(True):
            for name, value in values.items():
                tf.summary.scalar(f"{group}/{name}", value)


def _dev_scores(logs: Logs) -> Logs:
    return {
        k.removeprefix("val_"): v
        for k, v in logs.items()
        if k.startswith("val_") and k != "val_loss"
    }


def _require_finite_weights(trainer: Any, state: RunState) -> None:
    if not all(np.isfinite(weight.numpy()).all() for weight in trainer.model.trainable_weights):
        raise _diverged(state)


def _diverged(state: RunState) -> MtmError:
    return MtmError(
        f"Training stopped at step {state.step}: the loss or the weights are no longer finite. "
        "Earlier checkpoints are kept. Try a lower learning_rate or a longer warm-up."
    )
