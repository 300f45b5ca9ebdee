"""Optimizers and learning-rate schedules."""

from collections.abc import Sequence

import keras
import tensorflow as tf

from mtm_tf.config.schema import TrainingConfig


class FusedAdam(keras.optimizers.Optimizer):
    """Adam as one TensorFlow kernel a weight. Keras's makes ten passes over each."""

    beta_1, beta_2, epsilon = 0.9, 0.98, 1e-8

    def build(self, variables: Sequence[keras.Variable]) -> None:
        if not self.built:
            super().build(variables)
            self.means, self.variances = self.add_optimizer_variables(
                variables, ["mean", "variance"]
            )

    def update_step(self, gradient: tf.Tensor, variable: tf.Variable, learning_rate: float) -> None:
        index = self._get_variable_index(variable)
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


def learning_rate(config: TrainingConfig, step: int) -> float:
    """The rate of the update numbered `step`, from 1: a linear warm-up, then the decay."""
    warmup = max(config.warmup_steps, 1)
    if step <= warmup:
        return config.learning_rate * step / warmup
    factors = {
        "none": 1.0,
        "inverse_sqrt": (warmup / step) ** 0.5,
        "linear": (config.steps + 1 - step) / (config.steps + 1 - warmup),
    }
    return config.learning_rate * factors[config.decay]
