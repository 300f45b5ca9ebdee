"""The one training loop: it steps, scores, saves and stops, for any trainer's `train_step`."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import tensorflow as tf
from tensorboard.plugins.hparams import api as hparams

from mtm_tf.config.schema import TrainingConfig
from mtm_tf.config.settings import Settings, flatten
from mtm_tf.data.batches import Position
from mtm_tf.errors import BudgetSpent, MtmError
from mtm_tf.storage.folder import Weights
from mtm_tf.terminal import progress, say
from mtm_tf.training.checkpoints import Checkpoints, RunState
from mtm_tf.training.cluster import this_worker
from mtm_tf.training.distribution import from_every_worker
from mtm_tf.training.optimizers import learning_rate
from mtm_tf.training.trainer import Trainer

_SECONDS_BETWEEN_CHECKPOINTS = 300
_STEPS_BETWEEN_SCALARS = 10


@dataclass
class TrainingLoop:
    """Scalars go to the default `tf.summary` writer."""

    trainer: Trainer
    # Gives `loss` and any other scalars. `target_tokens` among them is counted, not averaged.
    step: Callable[[Any], Mapping[str, Any]]
    batches_from: Callable[[Position], Iterable[tuple[Any, Position]]]
    score: Callable[[Weights], dict[str, float]]
    metric: str  # the score that ranks the checkpoints
    checkpoints: Checkpoints
    config: TrainingConfig
    save_best: Callable[[Weights], None] | None = None
    is_chief: bool = True

    def run(self) -> RunState:
        """Trains from the last checkpoint until the steps, the patience or a budget run out."""
        state = self.checkpoints.restore(self.trainer)
        if state.step and not self.is_finished(state):
            say(f"Resuming after step {state.step}.")
        try:
            self._train(state)
        except BudgetSpent:
            if state.recent_losses:
                with suppress(BudgetSpent):
                    self._evaluate(state)
                self._checkpoint(state)
        return state

    def is_finished(self, state: RunState) -> bool:
        stale = state.evaluations_since_best(self.metric)
        done = state.step >= self.config.steps and not state.recent_losses
        return done or stale >= (self.config.patience or math.inf)

    def best_weights(self, state: RunState) -> Weights:
        return self.checkpoints.average(state.ranked_steps(self.metric)[:1])

    def _train(self, state: RunState) -> None:
        batches = iter(self.batches_from(Position(*state.position_of(this_worker().rank))))
        saved_at = time.monotonic()
        with progress("Training", self.config.steps, state.step) as advance:
            while not self.is_finished(state):
                # After a budget ran out, only the last evaluation may be left to do.
                if state.step < self.config.steps:
                    self._update(state, *next(batches))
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

    def _update(self, state: RunState, batch: Any, position: Position) -> None:
        started = time.monotonic()
        rate = learning_rate(self.config, state.step + 1)
        self.trainer.optimizer.learning_rate = rate
        logs = {name: float(value) for name, value in self.step(batch).items()}
        state.step += 1
        loss, tokens = logs.pop("loss"), int(logs.pop("target_tokens", 0))
        if not math.isfinite(loss):
            raise _diverged(state)
        own = [*map(int, position), tokens]
        blocks, batches, counts = from_every_worker(own, self.trainer.distribute_strategy).T
        state.position, *state.other_positions = zip(
            map(int, blocks), map(int, batches), strict=True
        )
        state.target_tokens += (tokens := int(counts.sum()))
        state.recent_losses.append(loss)
        for name, value in logs.items():
            state.recent_logs.setdefault(name, []).append(value)
        if state.step % _STEPS_BETWEEN_SCALARS == 0:
            if tokens:
                logs["target_tokens_per_second"] = tokens / (time.monotonic() - started)
            _log("train", {"loss": loss, "learning_rate": rate, **logs}, state)

    def _evaluate(self, state: RunState) -> None:
        weights, strategy = self._sound_weights(state), self.trainer.distribute_strategy
        own = self.score(weights)
        # The workers' mean, so that all decide alike even where GPUs round differently.
        agreed = from_every_worker(list(own.values()), strategy).mean(axis=0)
        scores = dict(zip(own, agreed.tolist(), strict=True)) if this_worker().has_peers else own
        recent = {"loss": state.recent_losses, **state.recent_logs}
        means = {name: fmean(values) for name, values in recent.items()}
        state.history.append({"step": state.step, **means, **scores})
        state.recent_losses, state.recent_logs = [], {}
        _log("dev", scores, state)
        trained = ", ".join(f"{name} {value:.3f}" for name, value in means.items())
        scored = ", ".join(f"{name} {round(value, 1)}" for name, value in scores.items())
        say(f"Step {state.step}: {trained}; dev {scored}")
        rank = state.ranked_steps(self.metric).index(state.step)
        if self.is_chief and rank < self.config.average_best:
            self.checkpoints.save_weights(state.step, weights)
        if self.is_chief and rank == 0 and self.save_best:
            self.save_best(weights)

    def _checkpoint(self, state: RunState) -> None:
        self._sound_weights(state)
        self.checkpoints.save(self.trainer, state)
        self.checkpoints.keep_weights(state.ranked_steps(self.metric)[: self.config.average_best])

    def _sound_weights(self, state: RunState) -> Weights:
        weights = self.trainer.model.get_named_weights()
        if not all(np.isfinite(weight).all() for weight in weights.values()):
            raise _diverged(state)
        return weights


@contextmanager
def tensorboard(folder: Path | None, config: Settings) -> Iterator[None]:
    """Sends a loop's scalars, and the run's settings, to `folder`."""
    writer = (
        tf.summary.create_file_writer(str(folder)) if folder else tf.summary.create_noop_writer()
    )
    with closing(writer), writer.as_default():
        hparams.hparams(flatten(config.model_dump(exclude_none=True)))
        yield


def _diverged(state: RunState) -> MtmError:
    return MtmError(
        f"Training stopped at step {state.step}: the loss or the weights are no longer finite. "
        "Earlier checkpoints are kept. Try a lower learning_rate or a longer warm-up."
    )


def _log(group: str, values: dict[str, float], state: RunState) -> None:
    for name, value in values.items():
        tf.summary.scalar(f"{group}/{name}", value, step=state.step)
