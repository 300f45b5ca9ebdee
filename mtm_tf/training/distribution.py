"""Running a `train_step` on every device and worker."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import tensorflow as tf

from mtm_tf.training.cluster import this_worker


@cache
def default_strategy() -> tf.distribute.Strategy:
    """All workers in `TF_CONFIG`, else all visible GPUs, else the CPU."""
    if this_worker().has_peers:
        return tf.distribute.MultiWorkerMirroredStrategy()
    if tf.config.list_logical_devices("GPU"):
        return tf.distribute.MirroredStrategy()
    return tf.distribute.get_strategy()


def workers_of(strategy: tf.distribute.Strategy) -> int:
    """One for a strategy of one device, whatever `TF_CONFIG` says."""
    return min(this_worker().workers, strategy.num_replicas_in_sync)


def on_every_replica(
    function: Callable, strategy: tf.distribute.Strategy, spec: Any, eagerly: bool = False
) -> Callable[[Any], tuple]:
    """Gives each local replica the whole argument, and collects their results.

    It is traced once for all arguments that fit `spec`.
    """

    def run(argument: Any) -> tuple:
        return strategy.experimental_local_results(strategy.run(function, (argument,)))

    return run if eagerly else tf.function(run, input_signature=[spec], autograph=False)


def any_size(tensors: Any) -> Any:
    """The spec of `tensors`, with every dimension left open."""
    return tf.nest.map_structure(lambda t: tf.TensorSpec([None] * t.shape.rank, t.dtype), tensors)


def from_every_worker(values: Sequence[float], strategy: tf.distribute.Strategy) -> np.ndarray:
    """Each worker's `values`, `[workers, len(values)]`."""
    if (workers := workers_of(strategy)) == 1:
        return np.array([values], float)
    own = strategy.experimental_distribute_values_from_function(
        lambda _: tf.constant([values], tf.float64)
    )
    return strategy.gather(own, axis=0).numpy()[:: strategy.num_replicas_in_sync // workers]
