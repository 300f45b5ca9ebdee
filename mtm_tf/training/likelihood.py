"""The maximum-likelihood training step."""

from typing import Any

import keras
import tensorflow as tf

from mtm_tf.data.batches import Batch
from mtm_tf.layers.noise import Dropout
from mtm_tf.models.seq2seq import Seq2Seq
from mtm_tf.training.losses import token_losses


class LikelihoodTrainer(keras.Model):
    """Trains a model on batches of pairs, in our loop or with `compile` and `fit`.

    Every replica gets the whole batch and works on its own rows, `accumulation` slices in turn.
    The update is that of the mean loss over all target tokens, however the batch is divided.
    """

    def __init__(
        self,
        model: Seq2Seq,
        start_id: int,
        label_smoothing: float = 0.0,
        accumulation: int = 1,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self.model = model
        self.start_id = start_id
        self.label_smoothing = label_smoothing
        self.accumulation = accumulation
        self.seed = seed
        self.built = True

    def compile(self, optimizer: keras.optimizers.Optimizer | str = "adam", **options: Any) -> None:
        super().compile(optimizer, **{"jit_compile": False, **options})
        self.optimizer.build(self.trainable_weights)
        # Keras would clip and check each replica's gradients and only then sum them. `train_step`
        # sums first, so the optimizer must not do it again.
        inner: Any = getattr(self.optimizer, "inner_optimizer", self.optimizer)
        inner._all_reduce_sum_gradients = lambda gradients_and_weights: gradients_and_weights

    def train_step(self, batch: Batch) -> dict[str, tf.Tensor]:
        replica = tf.distribute.get_replica_context()
        slices = replica.num_replicas_in_sync * self.accumulation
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
        loss, *gradients = replica.all_reduce("SUM", sums)
        self.optimizer.apply(self._spare_frozen_token(gradients), self.trainable_weights)
        # `fit` reports this mean as the epoch's loss.
        self._loss_tracker.update_state(loss)
        return {"loss": loss}

    def test_step(self, batch: Batch) -> dict[str, tf.Tensor]:
        losses = token_losses(self.model, batch, self.start_id)
        self._loss_tracker.update_state(losses, sample_weight=batch.target_mask)
        return {"loss": self._loss_tracker.result()}

    def _loss_and_gradients(self, batch: Batch, index: tf.Tensor, slices: int) -> list[tf.Tensor]:
        """One slice's share of the loss, followed by its gradients."""
        size = tf.shape(batch.source)[0]
        # A slice past the end of a short batch borrows a row and gives it no weight.
        rows = tf.range(tf.minimum(index, size - 1), size, slices)
        tokens = tf.math.count_nonzero(batch.target_mask, dtype=tf.float32)
        weight = tf.cast(index < size, tf.float32) / tokens
        part = Batch(*(tf.gather(tensor, rows) for tensor in batch))
        step_seed = tf.stack([self.seed, tf.cast(self.optimizer.iterations, tf.int32)])
        dropout = Dropout(self.model.config.dropout, tf.random.fold_in(step_seed, index, "philox"))
        with tf.GradientTape() as tape:
            losses = token_losses(self.model, part, self.start_id, self.label_smoothing, dropout)
            loss = weight * tf.reduce_sum(losses)
            scaled = self.optimizer.scale_loss(loss)
        return [loss, *map(tf.convert_to_tensor, tape.gradient(scaled, self.trainable_weights))]

    def _spare_frozen_token(self, gradients: list[tf.Tensor]) -> list[tf.Tensor]:
        """Marian starts decoding from a zero embedding, which the output layer would move."""
        token, table = getattr(self.model.config, "frozen_token", None), self.model.embedding.table
        if token is None:
            return gradients
        trained = tf.one_hot(token, table.shape[0], on_value=0.0, off_value=1.0)[:, None]
        pairs = zip(gradients, self.trainable_weights, strict=True)
        return [gradient * trained if weight is table else gradient for gradient, weight in pairs]
