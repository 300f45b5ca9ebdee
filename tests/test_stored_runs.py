"""Runs and answers that commit 175621c stored must serve every later release.

Each run was interrupted after step 6. `expected.json` has its settings, and the summary that the
same commit gave without the interruption. Never rewrite these folders.
"""

import shutil
import sys
from pathlib import Path

import pytest

import mtm_tf
from mtm_tf.files import read_json
from mtm_tf.rewards import load_classifier
from mtm_tf.rewards.meter import metered

STORED = Path(__file__).with_name("stored_runs")
DATA, EXPECTED = STORED / "data", read_json(STORED / "expected.json")


def resume(name, out):
    options = {"out": out, "settings": EXPECTED[name]["settings"]}
    if name == "classifier":
        mtm_tf.train_classifier(DATA / "bert", DATA / "labelled.tsv", **options)
    elif name == "adaptation":
        translator = mtm_tf.Translator.load(DATA / "translator")
        mtm_tf.adapt(translator, DATA / "classifier", DATA / "labelled.tsv", **options)
    else:
        languages = {"source_lang": "eu", "target_lang": "es"}
        mtm_tf.train(DATA / "pairs.tsv", scale="tiny", **languages, **options)
    return read_json(out / "summary.json")


def steps_and_losses(summary):
    history = summary["history"]
    entries = history["policy"] if isinstance(history, dict) else history
    return {entry["step"]: entry["loss"] for entry in entries}


@pytest.mark.parametrize("name", EXPECTED)
def test_an_interrupted_run_goes_on_as_it_would_have(name, tmp_path, capfd):
    summary = resume(name, shutil.copytree(STORED / name, tmp_path / name))
    unbroken = EXPECTED[name]["unbroken"]
    assert "Resuming after step 6." in capfd.readouterr().err
    assert steps_and_losses(summary) == pytest.approx(steps_and_losses(unbroken), abs=1e-4)
    for count in "calls", "target_tokens":
        assert summary.get(count) == unbroken.get(count)


def stored_answers(classifier, folder):
    cache = Path(shutil.copy(STORED / "answers.sqlite", folder))
    with metered(load_classifier(classifier), cache, "another run", max_calls=0) as meter:
        return meter(["good day", "bad day"])


def test_a_service_s_stored_answers_are_not_paid_for_again(tmp_path, monkeypatch):
    monkeypatch.setenv("SERVICE_URL", "never called")
    assert stored_answers(DATA / "service.yaml", tmp_path) == [{"pos": 0.9}, {"neg": 0.9}]


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="A function is known by its bytecode.")
def test_a_function_s_stored_answers_are_not_paid_for_again(tmp_path):
    module = {"__name__": "stored"}
    exec((DATA / "stored_function.txt").read_text(), module)
    assert stored_answers(module["lengths"], tmp_path) == [8, 7]
