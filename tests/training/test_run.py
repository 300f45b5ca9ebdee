import shutil
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import mtm_tf
from mtm_tf import MtmError
from mtm_tf.files import locked, read_json
from mtm_tf.model_folder import ModelFolder, read_tensors
from mtm_tf.training import loop
from tests.tiny import tiny_config


@pytest.fixture(scope="module")
def train(sample):
    def run(out, corpus=sample / "general.tsv", init=None, **training):
        config = tiny_config("gru", dropout=0.2, **{"steps": 12, "evaluate_every": 4, **training})
        languages = {"source_lang": "eu", "target_lang": "es"}
        return mtm_tf.train(
            corpus,
            dev=sample / "dev.tsv",
            out=out,
            init=init,
            settings=config.model_dump(),
            **languages,
        )

    return run


@pytest.fixture(scope="module")
def finished(train, tmp_path_factory):
    train(out := tmp_path_factory.mktemp("finished"))
    return out


def change_rate_at(monkeypatch, at, change):
    usual = loop.learning_rate
    monkeypatch.setattr(
        loop, "learning_rate", lambda c, step: change() if step == at else usual(c, step)
    )


def interrupt():
    raise KeyboardInterrupt


def assert_same_run(a, b):
    for name in "checkpoints/state-000000012.safetensors", "model/weights.safetensors":
        assert (a / name).read_bytes() == (b / name).read_bytes()
    assert read_json(a / "summary.json") == read_json(b / "summary.json")


def test_a_resumed_run_equals_an_uninterrupted_one(train, finished, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        # Also checkpoints between evaluations.
        patch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
        change_rate_at(patch, 7, interrupt)
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path)
    change_rate_at(monkeypatch, 6, lambda: pytest.fail("It began again."))
    train(tmp_path)
    assert_same_run(tmp_path, finished)


def test_a_run_of_the_first_release_resumes(train, tmp_path, capfd):
    stored = Path(__file__).parents[1] / "stored_runs" / "format1"
    summary = train(shutil.copytree(stored, tmp_path / "run"))
    assert "Resuming after step 4." in capfd.readouterr().err
    assert [entry["step"] for entry in summary["history"]] == [4, 8, 12]


def test_a_damaged_checkpoint_gives_way_to_the_one_before(train, finished, tmp_path):
    out = shutil.copytree(finished, tmp_path / "run")
    (out / "summary.json").unlink()
    (out / "checkpoints/state-000000012.safetensors").write_bytes(b"cut")
    train(out)
    assert_same_run(out, finished)


def test_nan_stops_the_run_and_keeps_the_last_good_checkpoint(train, tmp_path, monkeypatch):
    change_rate_at(monkeypatch, 8, lambda: float("nan"))
    with pytest.raises(MtmError, match=r"step 8: .* no longer finite"):
        train(tmp_path)
    (checkpoint,) = tmp_path.glob("checkpoints/state-*")
    for weights in read_tensors(checkpoint), ModelFolder.open(tmp_path).weights():
        assert all(np.isfinite(weight).all() for weight in weights.values())


def test_a_run_from_a_model_stops_when_patience_ends(train, finished, tmp_path):
    summary = train(tmp_path, init=finished, steps=99, patience=2, learning_rate=1e-12)
    assert summary["steps"] == 12
    start, end = ModelFolder.open(finished).weights(), ModelFolder.open(tmp_path).weights()
    np.testing.assert_allclose(end["embedding.table"], start["embedding.table"], atol=1e-6)


def test_the_average_is_that_of_the_best_checkpoints(finished):
    tables = [
        read_tensors(path)["embedding.table"] for path in finished.glob("checkpoints/weights-*")
    ]
    averaged = ModelFolder.open(finished / "averaged").weights()["embedding.table"]
    assert len(tables) == 3
    np.testing.assert_allclose(averaged, np.mean(tables, axis=0), atol=1e-6)


def test_tensorboard_has_scalars_and_hyperparameters(finished):
    tags = EventAccumulator(str(finished / "tensorboard")).Reload().Tags()["tensors"]
    assert {"train/loss", "train/learning_rate", "dev/chrf", "_hparams_/session_start_info"} <= set(
        tags
    )


def test_no_sentence_is_left_in_the_run(finished, pairs):
    stored = b"".join(path.read_bytes() for path in finished.rglob("*") if path.is_file())
    assert not any(target.encode() in stored for _, target in pairs[:50] if target.count(" ") > 2)
    assert (finished / "text").stat().st_mode & 0o077 == 0


def test_nothing_is_overwritten(train, finished, sample, tmp_path):
    assert train(finished) == read_json(finished / "summary.json")
    with pytest.raises(MtmError, match="differs in its config"):
        train(finished, steps=13)
    with pytest.raises(MtmError, match="differs in its data"):
        train(finished, corpus=sample / "test.tsv")
    with pytest.raises(MtmError, match="holds other files"):
        train(finished / "model")
    with locked(tmp_path), pytest.raises(MtmError, match="Another run"):
        train(tmp_path)
