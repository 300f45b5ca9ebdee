"""Run as a script: checks the policy gradient and the commands around it on two devices."""

import re
import sys
from contextlib import chdir
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

import keras
import numpy as np
import tensorflow as tf

import mtm_tf
from mtm_tf.experiments.sample.clinic import write_sample
from mtm_tf.files import read_json
from mtm_tf.formats.pairs import read_pairs
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages
from tests.classifiers import keras_nlp_classifier

TEXTS = ["Mahaia dago. Ogia dago.", "@ane", "Etxean dago", "Ogia erosi du.", "Mahaia"]


def by_length(sources, translations, targets):
    return [len(text) / 50 for text in translations]


def weights_after_updates(run, strategy, drawn):
    """Records its samples in `drawn`, or replays those already there."""
    with strategy.scope():
        translator = mtm_tf.Translator.load(run)
    trainer = mtm_tf.PolicyTrainer(translator, by_length, "reinforce", samples=1)
    trainer.compile(keras.optimizers.SGD(0.01, global_clipnorm=0.5))
    sample = trainer.sample
    trainer.sample = lambda texts: (
        drawn.get(len(texts)) or drawn.setdefault(len(texts), sample(texts))
    )
    # An odd batch, then one that leaves a replica without rows.
    for texts in TEXTS, TEXTS[:1]:
        trainer.train_step((texts, texts))
    return np.concatenate([weight.ravel() for weight in translator.model.get_weights()])


def run_the_keras_guide(folder, strategy):
    """The first example of docs/keras.md, as it is written there."""
    page = (Path(__file__).parents[2] / "docs/keras.md").read_text(encoding="utf-8")
    code = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0]
    pairs = list(
        read_pairs(write_sample(folder / "sample").with_name("general.tsv"), Languages("eu", "es"))
    )[:200]
    dataset = tf.data.Dataset.from_tensor_slices(tuple(map(list, zip(*pairs, strict=True)))).batch(
        33
    )
    labels = cycle(["negative", "positive"])
    tweets = (f'"{text}",{next(labels)}' for text, _ in pairs[:20])
    write_lines(folder / "tweets.csv", ["text,label", *tweets])
    write_lines(folder / "dev.csv", ["text,label", "Mahaia dago.,negative"])
    names = {"keras": keras, "tf": tf, "mtm_tf": mtm_tf, "pairs": pairs, "dataset": dataset}
    names |= {"dev": dataset.take(1), "my_keras_nlp_classifier": keras_nlp_classifier()}
    # Without an argument, a MirroredStrategy takes all GPUs, but only one CPU.
    with chdir(folder), patch.object(tf.distribute, "MirroredStrategy", lambda: strategy):
        exec(code, names)
    for trainer in names["translator"], names["trainer"]:
        assert trainer.distribute_strategy.num_replicas_in_sync == 2
        assert np.isfinite(trainer.history.history["val_loss"]).all()
    first, second = names["translator"].history.history["loss"]
    assert second < first
    assert 0 < names["trainer"].history.history["reward"][0] < 1
    for weight in names["translator"].weights:
        np.testing.assert_array_equal(*(replica.numpy() for replica in weight.value.values))


if __name__ == "__main__":
    run, bert, out = map(Path, sys.argv[1:])
    (cpu,) = tf.config.list_physical_devices("CPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    two, drawn = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]), {}
    mirrored = weights_after_updates(run, two, drawn)
    single = weights_after_updates(run, tf.distribute.get_strategy(), drawn)
    np.testing.assert_allclose(mirrored, single, atol=1e-6)
    assert drawn[len(TEXTS)][0].text.numpy().tolist() == [0, 0, 2, 3, 4]

    run_the_keras_guide(out, two)

    examples = [(f"{word} {n}", word) for word in ("good", "bad") for n in range(10)]
    settings = {"training": {"min_steps": 2}}
    mtm_tf.train_classifier(bert, examples, out=out / "bert", settings=settings, strategy=two)
    settings = {"warm_start": {"min_steps": 2, "epochs": 1, "probes": 5}, "search.beam": 1}
    mtm_tf.adapt(run, out / "bert", examples, out=out / "mt", settings=settings, strategy=two)
    assert list(read_json(out / "mt" / "summary.json")["history"]) == ["warm_start", "policy"]
