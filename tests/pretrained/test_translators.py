import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import mtm_tf
from mtm_tf import MtmError, Translator
from mtm_tf.pretrained import open_model
from tests.reference.parity import assert_same_log_probs, batch_of, rows

FLAN = "google/flan-t5-small"
GERMAN = [
    "Das Wetter ist heute sehr schön.",
    "Ich habe den Film gestern gesehen und fand ihn schrecklich langweilig.",
    "Wo ist der Bahnhof?",
]


@pytest.fixture(scope="module")
def flan():
    return Translator.load(f"hf://{FLAN}", source_lang="de")


def test_flan_t5_matches_transformers(reference, flan):
    prompts = [f"Translate German to English: {text}" for text in GERMAN]
    english = reference.translate(FLAN, prompts)
    assert flan.translate(GERMAN, beam=1) == english

    batch = batch_of(flan, GERMAN, english)
    assert rows(batch.source, batch.source_mask) == reference.tokenize(FLAN, prompts)["input_ids"]
    assert_same_log_probs(flan, reference, FLAN, batch)


def test_what_the_vocabulary_lacks_is_not_lost(flan):
    (translation,) = flan.translate([f"{GERMAN[0]} 😍 日本"], beam=1)
    assert translation == flan.translate(GERMAN[:1], beam=1)[0] + " 😍 日本"
    with_accents, plain = flan.subwords.encode(
        tf.constant(["così però è", "cosi pero è"])
    ).to_list()
    assert with_accents == plain


def test_the_first_t5_matches_transformers_at_every_distance(reference, first_t5, pairs):
    translator = Translator.load(first_t5, "eu", "es")
    sources, targets = (" ".join(side) for side in zip(*pairs[:16], strict=True))
    batch = batch_of(translator, [sources, "etxea"], [targets, "casa"])
    assert min(batch.source.shape[1], batch.target.shape[1]) > 130
    assert_same_log_probs(translator, reference, first_t5, batch)


def test_marian_matches_transformers(reference, marian, pairs):
    translator = Translator.load(marian)
    sources, targets = zip(*[pair for pair in pairs if pair[0].endswith("du.")][:4], strict=True)
    batch = batch_of(translator, sources, targets)
    expected = reference.tokenize(marian, sources, targets)
    assert rows(batch.source, batch.source_mask) == expected["input_ids"]
    assert rows(batch.target, batch.target_mask) == expected["labels"]
    assert_same_log_probs(translator, reference, marian, batch)
    theirs = reference.translate(marian, sources, special_tokens_banned=True)
    assert translator.translate(sources, beam=1) == theirs


def test_marian_loads_from_tf_model_h5():
    """transformers 4.46 wrote this checkpoint, with random weights, and its own outputs."""
    folder = Path(__file__).with_name("marian_h5")
    expected = json.loads((folder / "expected.json").read_text())
    translator = Translator.load(folder)
    assert translator.translate(expected["sources"], beam=1) == expected["greedy"]
    batch = batch_of(translator, expected["sources"][:1], [""])
    start = np.array([[translator.subwords.start_id]], "int32")
    log_probs = translator.model((batch.source, batch.source_mask, start))[0, 0]
    np.testing.assert_allclose(log_probs, expected["first_log_probs"], atol=1e-4, rtol=0)


def test_marian_is_fine_tuned_and_exported_like_our_own(marian, sample, tmp_path):
    summary = mtm_tf.train(
        sample / "general.tsv",
        dev=sample / "dev.tsv",
        source_lang="eu",
        target_lang="es",
        init=marian,
        scale="tiny",
        settings={
            "training": {
                "steps": 20,
                "evaluate_every": 10,
                "warmup_steps": 0,
                "learning_rate": 0.01,
            }
        },
        out=tmp_path / "run",
    )
    assert summary["history"][1]["loss"] < summary["history"][0]["loss"]
    tuned = Translator.load(tmp_path / "run")
    assert not tuned.model.embedding.table.numpy()[tuned.subwords.start_id].any()

    mtm_tf.export_savedmodel(tuned, tmp_path / "export")
    loaded = tf.saved_model.load(str(tmp_path / "export"))
    served = loaded.signatures["serving_default"](text=tf.constant(["Mahaia etxean dago."]))
    assert [served["translation"].numpy()[0].decode()] == tuned.translate(["Mahaia etxean dago."])


def test_what_cannot_be_loaded_says_why(first_t5, tmp_path):
    with pytest.raises(MtmError, match="Give source_lang"):
        open_model(first_t5)
    with pytest.raises(MtmError, match="not a language code"):
        open_model(first_t5, "Germanish")
    folder = shutil.copytree(first_t5, tmp_path / "model")
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(MtmError, match="its torch extra"):
        Translator.load(folder, "de")
    (folder / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(MtmError, match="is a bert model"):
        open_model(folder)
