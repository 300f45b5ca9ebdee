"""Optimizers, and using any of them on several devices."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from mtm_tf.config.schema import TrainingConfig
from mtm_tf.errors import ArgumentError
from mtm_tf.keras_internals import TakesSummedGradients, has_decay_exclusions, slot_index
from mtm_tf.layers.component import serializable


@serializable
class FusedAdam(TakesSummedGradients):
    """Adam as one TensorFlow kernel a weight. Keras's makes ten passes over each."""

    beta_1, beta_2, epsilon = 0.9, 0.98, 1e-8

    def build(self, variables: Sequence[keras.Variable]) -> None:
        if not self.built:
            super().build(variables)
            self.means, self.variances = self.add_optimizer_variables(
                variables, ["mean", "variance"]
            )

    def apply(self, grads: Sequence[tf.Tensor], trainable_variables: Any = None) -> None:
        """Sums over the replicas first, so that it is the whole gradient that is clipped."""
        summed = tf.distribute.get_replica_context().all_reduce("SUM", list(grads))
        super().apply(summed, trainable_variables)

    def update_step(self, gradient: tf.Tensor, variable: tf.Variable, learning_rate: float) -> None:
        index = slot_index(self, variable)
        step = tf.cast(self.iterations + 1, tf.float32)
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self.means[index].value.handle,
            v=self.variances[index].value.handle,
            beta1_power=self.beta_1**step,
            beta2_power=self.beta_2**step,
            lr=learning_rate,
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=gradient,
        )


_OPTIMIZERS = {
    "adam": FusedAdam,
    "adadelta": keras.optimizers.Adadelta,
    "sgd": keras.optimizers.SGD,
}


def build_optimizer(config: TrainingConfig) -> keras.optimizers.Optimizer:
    return _OPTIMIZERS[config.optimizer](config.learning_rate, global_clipnorm=config.clip_norm)


def on_devices_of(
    model: keras.Model, optimizer: keras.optimizers.Optimizer | str, scale_loss: bool
) -> keras.optimizers.Optimizer:
    """The optimizer, built for `model`. One from outside the model's strategy is copied into it."""
    strategy = model.distribute_strategy
    is_on_devices = strategy.extended.variable_created_in_scope
    if not is_on_devices(model.weights[0].value):
        raise ArgumentError("Create or load the model inside the strategy's scope.")
    with strategy.scope():
        own = keras.optimizers.get(optimizer)
        if not is_on_devices(own.variables[0].value):
            if own.built or has_decay_exclusions(own):
                raise ArgumentError("Create this optimizer in the same scope as the model.")
            own = own.from_config(own.get_config())
        if scale_loss and not isinstance(own, keras.optimizers.LossScaleOptimizer):
            own = keras.optimizers.LossScaleOptimizer(own)
        if not own.built:
            own.build(model.trainable_weights)
    return own


def apply_summed(
    optimizer: keras.optimizers.Optimizer, gradients: list[tf.Tensor], weights: Sequence[Any]
) -> None:
    """The update from the sum of all replicas' gradients, whatever their number.

    Keras's optimizers clip each replica's gradient and check it for overflow, and only then sum.
    So the first replica hands over the whole sum, and the others zeros.
    """
    replica = tf.distribute.get_replica_context()
    if replica.num_replicas_in_sync > 1 and _looks_before_it_sums(optimizer):
        is_first = tf.cast(replica.replica_id_in_sync_group == 0, tf.float32)
        gradients = [is_first * total for total in replica.all_reduce("SUM", gradients)]
    optimizer.apply(gradients, weights)


def _looks_before_it_sums(optimizer: keras.optimizers.Optimizer) -> bool:
    if isinstance(optimizer, keras.optimizers.LossScaleOptimizer):
        return True
    clips = optimizer.clipnorm or optimizer.global_clipnorm or optimizer.clipvalue
    return bool(clips) and not isinstance(optimizer, FusedAdam)
