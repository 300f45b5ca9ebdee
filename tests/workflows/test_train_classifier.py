import keras
import numpy as np
import pytest

import mtm_tf
from mtm_tf import MtmError
from mtm_tf.cli.main import main
from mtm_tf.files import read_json
from mtm_tf.formats.labelled import read_labelled
from mtm_tf.rewards import load_classifier

QUICK = {"training": {"learning_rate": 0.003, "min_steps": 200}}


def test_the_command_learns_the_labels_and_checks_them_later(tweets, trained_run, tmp_path, capfd):
    flags = [f"--init={tweets / 'bert'}", f"--train={tweets / 'english_train.tsv'}"]
    settings = [f"training.{key}={value}" for key, value in QUICK["training"].items()]
    main(["classifier", *flags, f"--out={tmp_path}", "--set", *settings])
    texts, gold = zip(*read_labelled(tweets / "english_test.tsv"), strict=True)
    said = [result.label for result in mtm_tf.classify(texts, tmp_path)]
    assert np.mean(np.array(said) == gold) > 0.9

    with pytest.raises(MtmError, match=r"labels \(neg, pos\).*\(negative, positive\)"):
        mtm_tf.adapt(trained_run, tmp_path, zip(texts, (x[:3] for x in gold), strict=True))


def test_a_regression_learns(tweets, tmp_path):
    examples = read_labelled(tweets / "english_train.tsv")
    rated = [(text, 1 if label == "positive" else -1) for text, label in examples]
    saved = tmp_path / "last.keras"
    options = {
        "settings": {**QUICK, "regression": True},
        "callbacks": [keras.callbacks.ModelCheckpoint(saved)],
    }
    mtm_tf.train_classifier(tweets / "bert", rated, out=tmp_path, **options)
    assert read_json(tmp_path / "summary.json")["chosen"]["closeness"] > 85
    for classifier in tmp_path, keras.saving.load_model(saved):
        low, high = load_classifier(classifier)(["the food is awful", "the food is lovely"])
        assert low < 0 < high
