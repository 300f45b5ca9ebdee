"""The maximum-likelihood training step."""

import tensorflow as tf

from mtm_tf.data.batches import Batch
from mtm_tf.layers.noise import Dropout
from mtm_tf.models.seq2seq import Seq2Seq
from mtm_tf.training.losses import token_losses
from mtm_tf.training.trainer import Trainer


class LikelihoodTrainer(Trainer):
    """Descends the mean loss over all target tokens in a batch of pairs."""

    def __init__(
        self,
        model: Seq2Seq,
        start_id: int,
        label_smoothing: float = 0.0,
        accumulation: int = 1,
        seed: int = 0,
    ) -> None:
        super().__init__(model, accumulation, seed)
        self.start_id = start_id
        self.label_smoothing = label_smoothing

    def share_of_loss(self, part: Batch, batch: Batch, seed: tf.Tensor) -> tf.Tensor:
        dropout = Dropout(self.model.config.dropout, seed)
        losses = token_losses(self.model, part, self.start_id, self.label_smoothing, dropout)
        return tf.reduce_sum(losses) / self.size_of(batch)

    def size_of(self, batch: Batch) -> tf.Tensor:
        return tf.math.count_nonzero(batch.target_mask, dtype=tf.float32)

    def test_step(self, batch: Batch) -> dict[str, tf.Tensor]:
        losses = token_losses(self.model, batch, self.start_id)
        self._loss_tracker.update_state(losses, sample_weight=batch.target_mask)
        return {"loss": self._loss_tracker.result()}
