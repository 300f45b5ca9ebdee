"""A `fit` that goes on from its last checkpoint as if it had never stopped."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from tensorboard.plugins.hparams import api as hparams

from mtm_tf.config.schema import TrainingConfig
from mtm_tf.config.settings import Settings, flatten
from mtm_tf.data.batches import Position
from mtm_tf.messages import progress, say
from mtm_tf.storage.tensors import Weights
from mtm_tf.training.callbacks import (
    Checkpointing,
    DevScoring,
    FollowSchedule,
    RecordSteps,
    StepScalars,
)
from mtm_tf.training.checkpoints import Checkpoints
from mtm_tf.training.cluster import this_worker
from mtm_tf.training.loop import Logs
from mtm_tf.training.optimizers import build_optimizer
from mtm_tf.training.state import RunState
from mtm_tf.training.trainer import Trainer


@dataclass
class ResumableFit:
    """An epoch is the updates between two evaluations."""

    trainer: Trainer
    config: TrainingConfig
    # An endless dataset from a position on: each batch, with the position that follows it.
    batches_from: Callable[[Position], tf.data.Dataset]
    score: Callable[[], Logs]
    metric: str  # the score that ranks the checkpoints
    checkpoints: Checkpoints
    tensorboard: Path
    settings: Settings  # for TensorBoard's hyperparameters
    callbacks: Sequence[keras.callbacks.Callback] = ()  # the user's, which see the dev scores
    before_scoring: Sequence[keras.callbacks.Callback] = ()
    validation_data: tf.data.Dataset | None = None
    save_best: Callable[[Weights], None] | None = None
    to_beat: float = -math.inf  # by a model, for it to be saved as the best
    unit: str = "texts"  # of a batch's size

    def run(self) -> RunState:
        """Trains until the steps or the patience run out, or a callback ends it."""
        config, trainer = self.config, self.trainer
        with trainer.distribute_strategy.scope():
            trainer.compile(build_optimizer(config), jit_compile=config.jit_compile)
        state = self.checkpoints.restore(trainer)
        with self._writer() as writer:
            scoring = DevScoring(self.score)
            recording = [
                StepScalars(writer, state, self.unit),
                Checkpointing(self.checkpoints, state, config, self.metric, self._save_best),
            ]
            if state.step < config.steps and not state.has_lost_patience(
                self.metric, config.patience
            ):
                self._fit(state, scoring, recording)
            if state.recent_losses:
                # A cap on calls came between these updates and their evaluation.
                keras.callbacks.CallbackList([scoring, *recording], model=trainer).on_epoch_end(0)
        return state

    def best_weights(self, state: RunState) -> Weights:
        return self.checkpoints.average(state.ranked_steps(self.metric)[:1])

    def _fit(self, state: RunState, scoring: DevScoring, recording: list) -> None:
        config = self.config
        if state.step:
            say(f"Resuming after step {state.step}.")
        epochs = _Epochs(self.batches_from, state, config)
        with progress("Training", config.steps, state.step) as advance:
            self.trainer.fit(
                epochs,
                initial_epoch=state.step // config.evaluate_every,
                epochs=math.ceil(config.steps / config.evaluate_every),
                # Only the user's callbacks read the dev loss.
                validation_data=self.validation_data if self.callbacks else None,
                verbose=0,
                callbacks=[
                    RecordSteps(state, lambda: epochs.position),
                    *self.before_scoring,
                    scoring,
                    keras.callbacks.LambdaCallback(
                        on_train_batch_end=lambda batch, logs: advance(1),
                        on_epoch_end=self._add_dev_loss,
                    ),
                    *self.callbacks,
                    FollowSchedule(config, state),
                    *recording,
                ],
            )

    def _save_best(self, weights: Weights, score: float) -> None:
        if self.save_best and score > self.to_beat:
            self.save_best(weights)

    def _add_dev_loss(self, _epoch: int, logs: Logs) -> None:
        """Stock callbacks monitor `val_loss` unless told otherwise."""
        if (score := logs.get(f"val_{self.metric}")) is not None:
            logs.setdefault("val_loss", -score)

    @contextmanager
    def _writer(self) -> Iterator[tf.summary.SummaryWriter]:
        if this_worker().is_chief:
            writer = tf.summary.create_file_writer(str(self.tensorboard))
        else:
            writer = tf.summary.create_noop_writer()
        with closing(writer):
            with writer.as_default():
                hparams.hparams(flatten(self.settings.model_dump(exclude_none=True)))
            yield writer


class _Epochs:
    """Each pass over it gives this worker's batches up to the next evaluation."""

    def __init__(self, batches_from: Callable, state: RunState, config: TrainingConfig) -> None:
        self.position = Position(*state.position_of(this_worker().rank))
        self._stream = iter(batches_from(self.position))
        self._state, self._config = state, config

    def __iter__(self) -> Iterator[Any]:
        step, every = self._state.step, self._config.evaluate_every
        count = min(every - step % every, self._config.steps - step)
        for batch, position in islice(self._stream, count):
            self.position = Position(*map(int, position))
            yield batch
