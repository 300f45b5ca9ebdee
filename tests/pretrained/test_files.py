"""Checkpoints in each of the forms that transformers has written."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from mtm_tf import MtmError, Translator
from mtm_tf.files import read_json, write_json
from mtm_tf.pretrained import checkpoint, open_model, pickled
from mtm_tf.rewards import load_classifier
from mtm_tf.text.subwords import Subwords
from tests.reference.parity import batch_of

FLAN = "google/flan-t5-small"


def test_tokenizer_json_alone_splits_as_transformers_does(reference, tmp_path):
    shutil.copy(open_model(f"hf://{FLAN}", "de").checkpoint.folder / "config.json", tmp_path)
    reference.write_tokenizer(FLAN, tmp_path, added=["ò", "Zorblax", "<dose>"])
    assert not (tmp_path / "spiece.model").exists()
    texts = ["Größe  ﬁx: 1.250 €…", "Però Zorblax, Zorblaxe <dose>5", "ò", "a 日 b"]
    subwords = Subwords(open_model(tmp_path, "de").vocabulary())
    tokens = subwords.encode(tf.constant(texts))
    assert tokens.to_list() == [
        row[:-1] for row in reference.tokenize(tmp_path, texts)["input_ids"]
    ]
    assert subwords.decode(tokens)[1].numpy().decode().startswith("Però Zorblax")


def test_shards_in_bfloat16_are_read(reference, first_t5, tmp_path):
    shutil.copy(first_t5 / "spiece.model", tmp_path)
    reference.write_weights(first_t5, tmp_path, "bfloat16")
    assert len(list(tmp_path.glob("*.safetensors"))) > 1
    weights = open_model(tmp_path, "eu").weights()
    for name, expected in open_model(first_t5, "eu").weights().items():
        np.testing.assert_allclose(weights[name], expected, rtol=0.01)


def test_a_pickle_gives_its_weights_and_nothing_else(reference, first_t5, tmp_path, monkeypatch):
    folder = shutil.copytree(first_t5, tmp_path / "model", ignore=shutil.ignore_patterns("model.*"))

    def read_in_pytorch(path):
        weights = reference.read_pickled(pickled.__file__, path)
        return weights and {name: np.array(value) for name, value in weights.items()}

    monkeypatch.setattr(checkpoint, "can_read_pickles", lambda: True)
    monkeypatch.setattr("mtm_tf.pretrained.weight_files.read_pickled", read_in_pytorch)
    reference.write_weights(first_t5, folder, "pickle")
    np.testing.assert_equal(
        open_model(folder, "eu").weights(), open_model(first_t5, "eu").weights()
    )
    reference.write_weights(first_t5, folder, "whole object")
    assert read_in_pytorch(folder / "pytorch_model.bin") is None


@pytest.mark.parametrize("name", ["t5", "bert", "distilbert", "roberta"])
def test_tf_model_h5_is_read(name):
    """transformers 4.46 wrote these, with random weights, and their own outputs."""
    folder = Path(__file__).with_name(f"{name}_h5")
    expected = read_json(folder / "expected.json")
    if name == "t5":
        translator = Translator.load(folder, "eu", "es")
        batch = batch_of(translator, expected["texts"], [""])
        outputs = translator.model((batch.source, batch.source_mask, np.zeros((1, 1), "int32")))[0]
    else:
        outputs = [list(each.values()) for each in load_classifier(folder)(expected["texts"])]
    np.testing.assert_allclose(outputs, expected["outputs"], atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("config", "opener", "message"),
    [
        ({"model_type": "mbart"}, open_model, "is a mbart model"),
        ({"model_type": "electra"}, load_classifier, "is a electra model"),
        (
            {"model_type": "deberta-v2", "conv_kernel_size": 3},
            load_classifier,
            "conv_kernel_size 3",
        ),
        (
            {"model_type": "bert", "architectures": ["BertForMaskedLM"]},
            load_classifier,
            "no trained",
        ),
    ],
)
def test_a_model_is_refused_before_its_weights_are_fetched(
    config, opener, message, tmp_path, monkeypatch
):
    write_json(tmp_path / "config.json", config)
    asked = []
    monkeypatch.setattr(checkpoint, "download", lambda _, files: asked.extend(files) or tmp_path)
    with pytest.raises(MtmError, match=message):
        opener("hf://some/model")
    assert not any(pattern.endswith((".safetensors", ".h5", ".bin")) for pattern in asked)
