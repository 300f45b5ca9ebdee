"""Running a `train_step` on every device and worker."""

from collections.abc import Callable
from functools import cache
from typing import Any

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


def distributed(
    train_step: Callable, strategy: tf.distribute.Strategy, batch_spec: Any
) -> Callable[[Any], dict[str, tf.Tensor]]:
    """A trainer's step on all replicas, traced once for every batch shape.

    Keras's `fit` cannot do this: it fails on several workers.
    """

    @tf.function(input_signature=[batch_spec], autograph=False)
    def step(batch: Any) -> dict[str, tf.Tensor]:
        return strategy.experimental_local_results(strategy.run(train_step, (batch,)))[0]

    return step


def agree(value: float, strategy: tf.distribute.Strategy) -> float:
    """The workers' mean of `value`, so that all decide alike even where GPUs round differently."""
    if not this_worker().has_peers:
        return value
    values = strategy.experimental_distribute_values_from_function(
        lambda _: tf.constant(value, tf.float64)
    )
    return float(strategy.reduce("MEAN", values, axis=None))
