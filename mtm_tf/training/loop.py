"""`fit`, the one training loop.

Keras's own averages a batch over the replicas, which fails on strings, and it fails on several
workers. This one calls the same methods and callbacks in the same order.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

from mtm_tf.devices import announce_devices
from mtm_tf.errors import ArgumentError, BudgetSpent
from mtm_tf.files import atomic
from mtm_tf.keras_internals import take_restored_epoch
from mtm_tf.training.cluster import this_worker
from mtm_tf.training.distribution import any_size, on_every_replica, workers_of
from mtm_tf.training.inputs import Batches, as_batches, as_tensors
from mtm_tf.training.optimizers import on_devices_of

Logs = dict[str, float]

# A step logs under this key how many tokens or texts its other logs are means over.
SIZE = "size"
# The values of Keras's further arguments that ask for nothing.
_HARMLESS: dict[str, Sequence[Any]] = {
    "steps_per_execution": (1,),
    "validation_split": (0,),
}
# Keras does not know of workers, so each would write the same files.
_WRITERS = keras.callbacks.ModelCheckpoint, keras.callbacks.TensorBoard, keras.callbacks.CSVLogger


class Loop(keras.Model):
    """Runs a subclass's `train_step` and `test_step` on the devices that `model` was made on."""

    # Whether `jit_compile=True` can be honoured. It compiles the loss alone, as XLA has no strings.
    pads_for_xla = False

    def __init__(self, model: keras.Model, seed: int = 0, **kwargs: Any) -> None:
        super().__init__(**{"dtype": model.dtype_policy.name, **kwargs})
        self.model, self.seed = model, seed
        self.optimizer: Any = None
        self.supports_jit = False
        # Whether the batch at hand is the same on all workers, and not this worker's own.
        self.workers_share_batch = False
        self.last_batch_size = 0.0
        self.reset_metrics()

    @property
    def distribute_strategy(self) -> tf.distribute.Strategy:
        return self.model.distribute_strategy

    def compile(
        self,
        optimizer: keras.optimizers.Optimizer | str = "adam",
        loss: None = None,
        *,
        run_eagerly: bool = False,
        jit_compile: bool | str = "auto",
        auto_scale_loss: bool = True,
        **others: Any,
    ) -> None:
        """Takes the optimizer. The loss and the metrics are the trainer's own."""
        self.compiles_loss = jit_compile is True
        unsupported = {"jit_compile": True} if self.compiles_loss and not self.pads_for_xla else {}
        self._refuse("compile", {"loss": loss, **unsupported, **others})
        scaled = auto_scale_loss and self.compute_dtype == "float16"
        self.optimizer = on_devices_of(self.model, optimizer, scaled)
        self.run_eagerly, self.compiled = run_eagerly, True
        self._traced = cache(self._trace)
        self._compiled_rank = getattr(self.model, "lora_rank", 0)

    def get_compile_config(self) -> dict[str, Any]:
        if not self.compiled:
            return {}
        optimizer = keras.optimizers.serialize(self.optimizer)
        return {
            "optimizer": optimizer,
            "run_eagerly": self.run_eagerly,
            "jit_compile": self.compiles_loss,
        }

    def compile_from_config(self, config: dict[str, Any]) -> None:
        optimizer = keras.optimizers.deserialize(config["optimizer"])
        self.compile(**config | {"optimizer": optimizer}, auto_scale_loss=False)

    def fit(
        self,
        x: Any,
        y: Any = None,
        batch_size: int | None = None,
        epochs: int = 1,
        verbose: int | str = "auto",
        callbacks: Sequence[keras.callbacks.Callback] | None = None,
        *,
        validation_data: Any = None,
        shuffle: bool = True,
        initial_epoch: int = 0,
        steps_per_epoch: int | None = None,
        validation_steps: int | None = None,
        validation_batch_size: int | None = None,
        validation_freq: int | Sequence[int] = 1,
        **others: Any,
    ) -> keras.callbacks.History:
        """As in Keras. A batch's logs are its own, and an epoch's are the means of its batches'."""
        self._refuse("fit", others)
        data = as_batches(x, y, batch_size, self.seed if shuffle else None)
        batches = Batches(data, steps_per_epoch, self.distribute_strategy)
        if validation_data is not None:
            dev_x, dev_y = (
                validation_data if isinstance(validation_data, tuple) else (validation_data, None)
            )
            dev_size = validation_batch_size or (None if dev_y is None else batch_size)
            validation_data = as_batches(dev_x, dev_y, dev_size)
        hooks = self._callback_list(callbacks, verbose, epochs, batches.count, add_history=True)
        if verbose:
            announce_devices(self.distribute_strategy)

        self.stop_training, logs = False, {}
        hooks.on_train_begin()
        for epoch in range(take_restored_epoch(self) or initial_epoch, epochs):
            hooks.on_epoch_begin(epoch)
            if not (epoch_logs := self._train_epoch(batches, hooks)):
                break
            logs = epoch_logs
            if validation_data is not None and _is_due(epoch, validation_freq):
                logs |= self._validate(validation_data, validation_steps, hooks)
            hooks.on_epoch_end(epoch, logs)
            if self.stop_training:
                break
        self.optimizer.finalize_variable_values(self.model.trainable_weights)
        hooks.on_train_end(logs)
        return self.history

    def evaluate(
        self,
        x: Any,
        y: Any = None,
        batch_size: int | None = None,
        verbose: int | str = "auto",
        *,
        steps: int | None = None,
        callbacks: Sequence[keras.callbacks.Callback] | None = None,
        return_dict: bool = False,
        **others: Any,
    ) -> Any:
        """As in Keras: the means of `test_step`'s logs."""
        self._refuse("evaluate", others)
        batches = Batches(as_batches(x, y, batch_size), steps, self.distribute_strategy)
        logs = self._test(batches, self._callback_list(callbacks, verbose, 1, batches.count))
        return logs if return_dict else _values(logs)

    def train_on_batch(self, x: Any, y: Any = None, return_dict: bool = False) -> Any:
        return self._on_batch(self.train_step, x, y, return_dict)

    def test_on_batch(self, x: Any, y: Any = None, return_dict: bool = False) -> Any:
        return self._on_batch(self.test_step, x, y, return_dict)

    def reset_metrics(self) -> None:
        self._means = _Means()

    def get_metrics_result(self) -> Logs:
        return self._means.result()

    @property
    def metrics_names(self) -> list[str]:
        return list(self.get_metrics_result())

    def save(self, filepath: str | Path, overwrite: bool = True, **kwargs: Any) -> None:
        """As in Keras, but a crash leaves the earlier file whole."""
        if not overwrite and Path(filepath).exists():
            raise ArgumentError(f"{filepath} exists already.")
        with atomic(Path(filepath)) as draft:
            super().save(draft, **kwargs)

    def call_step(self, step: Callable, batch: Any) -> dict[str, Any]:
        """Runs `step` in a graph on every replica. They all log the same."""
        return self._traced(step, any_size(batch), self.workers_share_batch)(batch)[0]

    def _trace(self, step: Callable, spec: Any, _workers_share_batch: bool) -> Callable:
        return on_every_replica(step, self.distribute_strategy, spec, self.run_eagerly)

    def _train_epoch(self, batches: Batches, hooks: keras.callbacks.CallbackList) -> Logs:
        self.reset_metrics()
        for index, batch in enumerate(batches):
            hooks.on_train_batch_begin(index)
            try:
                logs = self._step(self.train_step, batch, batches.shared_by_workers)
            except BudgetSpent:
                self.stop_training = True
            else:
                hooks.on_train_batch_end(index, logs)
            if self.stop_training:
                break
        return self.get_metrics_result()

    def _validate(self, data: Any, steps: int | None, hooks: keras.callbacks.CallbackList) -> Logs:
        try:
            logs = self._test(Batches(data, steps, self.distribute_strategy), hooks)
        except BudgetSpent:
            self.stop_training, logs = True, {}
            hooks.on_test_end(logs)
        return {f"val_{name}": value for name, value in logs.items()}

    def _test(self, batches: Batches, hooks: keras.callbacks.CallbackList) -> Logs:
        self.reset_metrics()
        self.stop_evaluating = False
        hooks.on_test_begin()
        for index, batch in enumerate(batches):
            hooks.on_test_batch_begin(index)
            logs = self._step(self.test_step, batch, batches.shared_by_workers)
            hooks.on_test_batch_end(index, logs)
            if self.stop_evaluating:
                break
        hooks.on_test_end(self.get_metrics_result())
        return self.get_metrics_result()

    def _on_batch(self, step: Callable, x: Any, y: Any, return_dict: bool) -> Any:
        self._refuse("a step", {})
        logs = self._step(step, as_tensors(x if y is None else (x, y)), shared=False)
        return logs if return_dict else _values(logs)

    def _step(self, step: Callable, batch: Any, shared: bool) -> Logs:
        self.workers_share_batch = shared and workers_of(self.distribute_strategy) > 1
        logs = {name: float(value) for name, value in self.call_step(step, batch).items()}
        self.last_batch_size = logs.pop(SIZE, 1.0)
        self._means.add(logs, self.last_batch_size)
        return logs

    def _callback_list(
        self,
        callbacks: Sequence[keras.callbacks.Callback] | None,
        verbose: int | str,
        epochs: int,
        steps: int | None,
        add_history: bool = False,
    ) -> keras.callbacks.CallbackList:
        if isinstance(callbacks, keras.callbacks.CallbackList):
            return callbacks
        listed = keras.tree.flatten(callbacks or [])
        if workers_of(self.distribute_strategy) > 1 and not this_worker().is_chief:
            listed = [callback for callback in listed if not isinstance(callback, _WRITERS)]
        return keras.callbacks.CallbackList(
            listed, add_history, bool(verbose), self, verbose=verbose, epochs=epochs, steps=steps
        )

    def _refuse(self, method: str, arguments: dict[str, Any]) -> None:
        if method != "compile" and not self.compiled:
            raise ArgumentError(f"Call compile with an optimizer before {method}.")
        if method != "compile" and self._compiled_rank != getattr(self.model, "lora_rank", 0):
            raise ArgumentError("Call compile with a new optimizer after enable_lora.")
        for name, value in arguments.items():
            if value is not None and not (name in _HARMLESS and value in _HARMLESS[name]):
                raise ArgumentError(f"{type(self).__name__}.{method} cannot honour {name}=.")


class _Means:
    """Kept on the host, so that reading them needs no word from other workers."""

    def __init__(self) -> None:
        self._sums: Counter[str] = Counter()
        self._size = 0.0

    def add(self, logs: Logs, size: float) -> None:
        self._sums.update({name: value * size for name, value in logs.items()})
        self._size += size

    def result(self) -> Logs:
        return {name: total / self._size for name, total in self._sums.items()}


def _is_due(epoch: int, frequency: int | Sequence[int]) -> bool:
    return (epoch + 1) % frequency == 0 if isinstance(frequency, int) else epoch + 1 in frequency


def _values(logs: Logs) -> float | list[float]:
    return logs["loss"] if len(logs) == 1 else list(logs.values())
