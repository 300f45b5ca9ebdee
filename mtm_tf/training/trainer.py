"""What every training step shares: dividing a batch among devices, and one update from it."""

from typing import Any

import keras
import tensorflow as tf

from mtm_tf.training.distribution import workers_of


class Trainer(keras.Model):
    """Trains `model` in our loop, or with `compile` and `fit`.

    Each worker brings its own batch. Its replicas work on their own rows, `accumulation` slices in
    turn. The update is that of all the batches' loss together, however they are divided.
    """

    def __init__(self, model: Any, accumulation: int = 1, seed: int = 0) -> None:
        super().__init__()
        self.model = model
        self.accumulation = accumulation
        self.seed = seed
        self.built = True

    def compile(self, optimizer: keras.optimizers.Optimizer | str = "adam", **options: Any) -> None:
        super().compile(optimizer, **{"jit_compile": False, **options})
        self.optimizer.build(self.trainable_weights)
        # Keras would clip and check each replica's gradients and only then sum them. `update`
        # sums first, so the optimizer must not do it again.
        inner: Any = getattr(self.optimizer, "inner_optimizer", self.optimizer)
        inner._all_reduce_sum_gradients = lambda gradients_and_weights: gradients_and_weights

    def share_of_loss(self, part: Any, batch: Any, seed: tf.Tensor) -> tf.Tensor:
        """What the rows in `part` add to the loss of `batch`."""
        raise NotImplementedError

    def size_of(self, batch: Any) -> tf.Tensor:
        """What the loss of `batch` is a mean over."""
        return tf.cast(tf.shape(batch[0])[0], tf.float32)

    def train_step(self, batch: Any) -> dict[str, Any]:
        return self.update(batch)

    def update(self, batch: Any) -> dict[str, tf.Tensor]:
        """One update from a named tuple of tensors, each with a row for each example."""
        replica = tf.distribute.get_replica_context()
        workers = workers_of(replica.strategy)
        slices = replica.num_replicas_in_sync // workers * self.accumulation
        first = tf.cast(replica.replica_id_in_sync_group, tf.int32) * self.accumulation

        def accumulate(
            index: tf.Tensor, sums: list[tf.Tensor]
        ) -> tuple[tf.Tensor, list[tf.Tensor]]:
            terms = self._loss_and_gradients(batch, first + index, slices)
            return index + 1, [total + term for total, term in zip(sums, terms, strict=True)]

        if self.accumulation == 1:
            sums = self._loss_and_gradients(batch, first, slices)
        else:
            zeros = [tf.zeros([]), *(tf.zeros(weight.shape) for weight in self.trainable_weights)]
            _, sums = tf.while_loop(
                lambda index, _: index < self.accumulation,
                accumulate,
                (0, zeros),
                parallel_iterations=1,
            )
        if workers > 1:
            size = self.size_of(batch)
            weighted = [size * self.accumulation / slices, *(size * each for each in sums)]
            total, *weighted = replica.all_reduce("SUM", weighted)
            loss, *gradients = (each / total for each in weighted)
        else:
            loss, *gradients = replica.all_reduce("SUM", sums)
        self.optimizer.apply(self._spare_frozen_token(gradients), self.trainable_weights)
        # `fit` reports this mean as the epoch's loss.
        self._loss_tracker.update_state(loss)
        return {"loss": loss}

    def step_seed(self, part: tf.Tensor) -> tf.Tensor:
        """Two integers that depend only on the run's seed, the step and `part`."""
        seed = tf.stack([self.seed, tf.cast(self.optimizer.iterations, tf.int32)])
        return tf.random.fold_in(seed, part, "philox")

    def _loss_and_gradients(self, batch: Any, index: tf.Tensor, slices: int) -> list[tf.Tensor]:
        """One slice's share of the loss, followed by its gradients."""
        size, seed, index = tf.shape(batch[0])[0], self.step_seed(index), index % slices
        # A slice past the end of a short batch borrows a row and gives it no weight.
        rows = tf.range(tf.minimum(index, size - 1), size, slices)
        part = tf.nest.map_structure(lambda tensor: tf.gather(tensor, rows), batch)
        with tf.GradientTape() as tape:
            loss = self.share_of_loss(part, batch, seed)
            loss *= tf.cast(index < size, tf.float32)
            scaled = self.optimizer.scale_loss(loss)
        return [loss, *map(tf.convert_to_tensor, tape.gradient(scaled, self.trainable_weights))]

    def _spare_frozen_token(self, gradients: list[tf.Tensor]) -> list[tf.Tensor]:
        """Marian starts decoding from a zero embedding, which the output layer would move."""
        config = getattr(self.model, "config", None)
        if (token := getattr(config, "frozen_token", None)) is None:
            return gradients
        table = self.model.embedding.table
        trained = tf.one_hot(token, table.shape[0], on_value=0.0, off_value=1.0)[:, None]
        pairs = zip(gradients, self.trainable_weights, strict=True)
        return [gradient * trained if weight is table else gradient for gradient, weight in pairs]
