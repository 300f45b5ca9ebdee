"""The cap on classifier calls, as a callback."""

import keras

from mtm_tf.errors import ArgumentError
from mtm_tf.rewards.mean import MeanReward
from mtm_tf.rewards.reward import ClassifierReward
from mtm_tf.training.distribution import workers_of
from mtm_tf.training.loop import Logs


class CallBudget(keras.callbacks.Callback):
    """Ends `fit` before the classifier would be sent more texts than allowed, and logs `calls`.

    Example:
        budget = CallBudget(reward, max_calls=4000, reserve=200)
        trainer.fit(dataset, validation_data=dev, epochs=9, callbacks=[budget])
        print(budget.spent, reward.calls)

    Args:
        reward: The reward whose calls are counted, from the time that it was made.
        max_calls: The most texts to send, or `None` only to count them.
        reserve: How many of those training leaves for scoring the last model.
    """

    def __init__(
        self, reward: ClassifierReward | MeanReward, max_calls: int | None, reserve: int = 0
    ) -> None:
        super().__init__()
        self._meter, self._max_calls, self._reserve = reward.meter, max_calls, reserve
        self._earlier_refusals = reward.meter.refusals

    @property
    def spent(self) -> bool:
        """Whether the cap has stopped anything."""
        return self._meter.refusals > self._earlier_refusals

    def on_train_begin(self, logs: Logs) -> None:
        if self._max_calls is not None and workers_of(self.model.distribute_strategy) > 1:
            raise ArgumentError("Calls cannot be capped across several workers.")
        self._earlier_cap, self._meter.max_calls = self._meter.max_calls, self._max_calls

    def on_train_batch_begin(self, batch: int, logs: Logs) -> None:
        if self._max_calls is not None:
            self._meter.max_calls = self._max_calls - self._reserve

    def on_test_begin(self, logs: Logs) -> None:
        self._meter.max_calls = self._max_calls

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        """It must come before any callback that scores with the classifier."""
        self._meter.max_calls = self._max_calls
        logs["calls"] = self._meter.calls

    def on_train_end(self, logs: Logs) -> None:
        self._meter.max_calls = self._earlier_cap
