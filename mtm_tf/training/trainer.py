"""What every training step shares: dividing a batch among devices, and one update from it."""

from typing import Any

import keras
import tensorflow as tf

from mtm_tf.training.distribution import workers_of
from mtm_tf.training.loop import SIZE, Loop
from mtm_tf.training.optimizers import apply_summed


class Trainer(Loop):
    """Descends the mean of a loss that a subclass gives as `summed_loss`.

    Every replica sees its worker's whole batch and works on its own rows, `accumulation` slices in
    turn. The update is that of all the rows' loss together, however they are divided.
    """

    def __init__(self, model: keras.Model, accumulation: int = 1, **kwargs: Any) -> None:
        super().__init__(model, **kwargs)
        self.accumulation = accumulation

    def summed_loss(self, batch: Any, seed: tf.Tensor | None) -> tf.Tensor:
        """The sum over the rows of `batch`. There is a `seed`, for dropout, only in training."""
        raise NotImplementedError

    def size_of(self, batch: Any) -> tf.Tensor:
        """What the loss of `batch` is a mean over."""
        return tf.cast(tf.shape(batch[0])[0], tf.float32)

    def tokenized(self, data: Any) -> Any:
        """A tuple of tensors, each with a row for each example."""
        return data

    def in_fixed_shape(self, batch: Any) -> Any:
        """The batch in one of a few shapes, with the same loss. `pads_for_xla` promises it."""
        raise NotImplementedError

    def train_step(self, data: Any) -> dict[str, Any]:
        batch = self.tokenized(data)
        size = self._size_on_all_workers(batch)
        return {"loss": self.update(batch, size, self.workers_share_batch), SIZE: size}

    def test_step(self, data: Any) -> dict[str, Any]:
        batch, replica = self.tokenized(data), tf.distribute.get_replica_context()
        size, replicas = self._size_on_all_workers(batch), _replicas_on(self.workers_share_batch)
        part, counts = _slice(batch, tf.cast(replica.replica_id_in_sync_group, tf.int32), replicas)
        loss = replica.all_reduce("SUM", counts * self.summed_loss(part, seed=None))
        return {"loss": loss / size, SIZE: size}

    def update(self, batch: Any, size: tf.Tensor | float, workers_share_batch: bool) -> tf.Tensor:
        """One update from the summed loss over `size`, which it gives back."""
        replica, weights = tf.distribute.get_replica_context(), self.model.trainable_weights
        slices = _replicas_on(workers_share_batch) * self.accumulation
        first = tf.cast(replica.replica_id_in_sync_group, tf.int32) * self.accumulation

        def descend(part: Any, share: tf.Tensor, seed: tf.Tensor) -> list[tf.Tensor]:
            with tf.GradientTape() as tape:
                loss = share * self.summed_loss(part, seed)
                scaled = self.optimizer.scale_loss(loss)
            return [loss, *map(tf.convert_to_tensor, tape.gradient(scaled, weights))]

        def loss_and_gradients(index: tf.Tensor) -> list[tf.Tensor]:
            part, counts = _slice(batch, index, slices)
            seed = tf.random.fold_in(self.step_seed(), index, "philox")
            if not self.compiles_loss:
                return descend(part, counts / size, seed)
            compiled = tf.function(descend, jit_compile=True, autograph=False)
            return compiled(self.in_fixed_shape(part), counts / size, seed)

        def accumulate(index: tf.Tensor, sums: list) -> tuple[tf.Tensor, list]:
            return index + 1, list(
                map(tf.add, sums, loss_and_gradients(first + index), strict=True)
            )

        if self.accumulation == 1:
            loss, *gradients = loss_and_gradients(first)
        else:
            zeros = [tf.zeros([]), *(tf.zeros(weight.shape) for weight in weights)]
            _, (loss, *gradients) = tf.while_loop(
                lambda index, _: index < self.accumulation,
                accumulate,
                (0, zeros),
                parallel_iterations=1,
            )
        apply_summed(self.optimizer, self._spare_frozen_token(gradients), weights)
        return replica.all_reduce("SUM", loss)

    def step_seed(self) -> tf.Tensor:
        """Two integers that depend only on the run's seed and the step."""
        return tf.stack([self.seed, tf.cast(self.optimizer.iterations, tf.int32)])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "accumulation": self.accumulation, "seed": self.seed}

    def _size_on_all_workers(self, batch: Any) -> tf.Tensor:
        total = tf.distribute.get_replica_context().all_reduce("SUM", self.size_of(batch))
        return total / _replicas_on(self.workers_share_batch)

    def _spare_frozen_token(self, gradients: list[tf.Tensor]) -> list[tf.Tensor]:
        """Marian starts decoding from a zero embedding, which the output layer would move."""
        config = getattr(self.model, "config", None)
        if (token := getattr(config, "frozen_token", None)) is None:
            return gradients
        table = self.model.embedding.table
        trained = tf.one_hot(token, table.shape[0], on_value=0.0, off_value=1.0)[:, None]
        pairs = zip(gradients, self.model.trainable_weights, strict=True)
        return [gradient * trained if weight is table else gradient for gradient, weight in pairs]


def _replicas_on(workers_share_batch: bool) -> int:
    """How many replicas see the same batch."""
    strategy = tf.distribute.get_strategy()
    return strategy.num_replicas_in_sync // (1 if workers_share_batch else workers_of(strategy))


def _slice(batch: Any, index: tf.Tensor, slices: int) -> tuple[Any, tf.Tensor]:
    """One slice's rows, and 1 if they count. A slice past a short batch's end borrows a row."""
    size, index = tf.shape(batch[0])[0], index % slices
    rows = tf.range(tf.minimum(index, size - 1), size, slices)
    part = tf.nest.map_structure(lambda tensor: tf.gather(tensor, rows), batch)
    return part, tf.cast(index < size, tf.float32)
