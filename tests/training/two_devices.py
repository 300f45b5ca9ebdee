"""Run as a script: checks the policy gradient and the commands around it on two devices."""

import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

import mtm_tf
from mtm_tf.adaptation.policy import PolicyTrainer
from mtm_tf.config.adaptation import AdaptConfig
from mtm_tf.files import read_json

TEXTS = ["Mahaia dago. Ogia dago.", "@ane", "Etxean dago", "Ogia erosi du.", "Mahaia"]


def weights_after_updates(run, strategy, drawn):
    """Records its samples in `drawn`, or replays those already there."""
    config = AdaptConfig.load("default", {"policy.objective": "reinforce"}).policy
    with strategy.scope():
        translator = mtm_tf.Translator.load(run)
        trainer = PolicyTrainer(
            translator, lambda texts, _: np.array([len(t) / 50 for t in texts]), config, translator
        )
        trainer.compile(keras.optimizers.SGD(0.01))
    sample = trainer.sample
    trainer.sample = lambda texts: (
        drawn.get(len(texts)) or drawn.setdefault(len(texts), sample(texts))
    )
    # An odd batch, then one that leaves a replica without rows.
    for texts in TEXTS, TEXTS[:1]:
        trainer.train_step((texts, texts))
    return np.concatenate([weight.ravel() for weight in translator.model.get_weights()])


if __name__ == "__main__":
    run, bert, out = map(Path, sys.argv[1:])
    (cpu,) = tf.config.list_physical_devices("CPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    two, drawn = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]), {}
    mirrored = weights_after_updates(run, two, drawn)
    single = weights_after_updates(run, tf.distribute.get_strategy(), drawn)
    np.testing.assert_allclose(mirrored, single, atol=1e-6)
    assert drawn[len(TEXTS)][0].text.numpy().tolist() == [0, 0, 2, 3, 4]

    examples = [(f"{word} {n}", word) for word in ("good", "bad") for n in range(10)]
    settings = {"training": {"min_steps": 2}}
    mtm_tf.train_classifier(bert, examples, out=out / "bert", settings=settings, strategy=two)
    settings = {"warm_start": {"min_steps": 2, "epochs": 1, "probes": 5}, "search.beam": 1}
    mtm_tf.adapt(run, out / "bert", examples, out=out / "mt", settings=settings, strategy=two)
    assert list(read_json(out / "mt" / "summary.json")["history"]) == ["warm_start", "policy"]
