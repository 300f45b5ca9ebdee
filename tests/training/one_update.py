"""Run as a script: saves the weights after the same updates on the devices that it is given."""

import sys

import numpy as np
import tensorflow as tf

from mtm_tf.data.batches import Batch
from mtm_tf.training.cluster import this_worker
from mtm_tf.training.distribution import default_strategy
from tests.tiny import compiled_trainer, tiny_config

# Plain SGD shows a wrong scale, which Adam would hide. The clip bites on some updates.
_SGD = {"optimizer": "sgd", "learning_rate": 0.5, "clip_norm": 1.5}
CASES = {
    "transformer": tiny_config("transformer", **_SGD),
    "accumulating": tiny_config("gru", accumulation=2, **_SGD),
    "adam": tiny_config("lstm"),
}


def updated_weights(config, strategy):
    with strategy.scope():
        trainer = compiled_trainer(config, vocabulary_size=20, start_id=1)
    rng, losses, worker = np.random.default_rng(0), [], this_worker()
    # An odd batch, then one that leaves a replica without rows.
    for rows in 16, 5, 1:
        tokens = rng.integers(20, size=(2, rows, 7), dtype="int32")
        masks = np.arange(7) < rng.integers(1, 8, size=(2, rows, 1))
        if rows > 1:
            own = slice(worker.rank, None, worker.workers)
            tokens, masks = tokens[:, own], masks[:, own]
        losses.append(trainer.train_on_batch(Batch(tokens[0], masks[0], tokens[1], masks[1])))
    if config.training.optimizer == "adam":
        # Adam magnifies the rounding of gradients near zero, so only its losses can be compared.
        return np.array(losses)
    return np.concatenate([losses, *(weight.ravel() for weight in trainer.model.get_weights())])


if __name__ == "__main__":
    if sys.argv[1] == "devices":
        (cpu,) = tf.config.list_physical_devices("CPU")
        tf.config.set_logical_device_configuration(
            cpu, [tf.config.LogicalDeviceConfiguration()] * 2
        )
        strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
    else:
        strategy = default_strategy()
    assert strategy.num_replicas_in_sync == 2
    np.savez(sys.argv[2], **{name: updated_weights(case, strategy) for name, case in CASES.items()})
