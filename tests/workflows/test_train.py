import errno
import random
import shutil
from pathlib import Path

import keras
import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import mtm_tf
from mtm_tf import MtmError
from mtm_tf.files import checksum, locked, read_json
from mtm_tf.storage.folder import ModelFolder
from mtm_tf.storage.tensors import read_tensors
from mtm_tf.training import callbacks, precision
from tests.tiny import tiny_config


@pytest.fixture(scope="module")
def train(sample):
    def run(out, corpus=sample / "general.tsv", init=None, callbacks=(), **training):
        config = tiny_config("gru", dropout=0.2, **{"steps": 12, "evaluate_every": 4, **training})
        languages = {"source_lang": "eu", "target_lang": "es"}
        return mtm_tf.train(
            corpus,
            dev=sample / "dev.tsv",
            out=out,
            init=init,
            callbacks=callbacks,
            settings=config.model_dump(),
            **languages,
        )

    return run


@pytest.fixture(scope="module")
def finished(train, tmp_path_factory):
    train(out := tmp_path_factory.mktemp("finished"))
    return out


class BeforeStep(keras.callbacks.Callback):
    def __init__(self, step, action):
        self._step, self._action = step, action

    def on_train_batch_begin(self, batch, logs):
        if int(self.model.optimizer.iterations) + 1 == self._step:
            self._action(self.model)


def interrupt(_):
    raise KeyboardInterrupt


def assert_same_run(a, b):
    for name in "checkpoints/state-000000012.safetensors", "model/weights.safetensors":
        assert (a / name).read_bytes() == (b / name).read_bytes()
    assert read_json(a / "summary.json") == read_json(b / "summary.json")


def test_a_resumed_run_equals_an_uninterrupted_one(train, finished, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        # Also checkpoints between evaluations.
        patch.setattr(callbacks, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path, callbacks=[BeforeStep(7, interrupt)])
    train(tmp_path, callbacks=[BeforeStep(6, lambda _: pytest.fail("It began again."))])
    assert_same_run(tmp_path, finished)


def flip_a_bit(content):
    return content[:-9000] + bytes([content[-9000] ^ 1]) + content[-8999:]


@pytest.mark.parametrize("damage", [lambda content: content[:-1], flip_a_bit])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(train, finished, tmp_path, capfd, damage):
    out = shutil.copytree(finished, tmp_path / "run")
    (out / "summary.json").unlink()
    last = out / "checkpoints/state-000000012.safetensors"
    last.write_bytes(damage(last.read_bytes()))
    train(out)
    assert "Resuming after step 8." in capfd.readouterr().err
    assert_same_run(out, finished)


def test_without_a_sound_checkpoint_the_best_model_is_left_alone(train, finished, tmp_path):
    out = shutil.copytree(finished, tmp_path / "run")
    (out / "summary.json").unlink()
    for path in out.glob("checkpoints/state-*"):
        path.write_bytes(b"")
    with pytest.raises(MtmError, match="Every checkpoint"):
        train(out)
    assert checksum(out / "best/weights.safetensors") == checksum(
        finished / "best/weights.safetensors"
    )


def test_a_full_disk_is_named_and_loses_nothing(train, finished, tmp_path, monkeypatch):
    usual = Path.write_bytes

    def write(path, content):
        if path.name.endswith("state-000000008.safetensors"):
            usual(path, content[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        return usual(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write)
        with pytest.raises(OSError, match=r"No space left on device: .*checkpoints/state-"):
            train(tmp_path)
    assert not list(tmp_path.rglob(".draft*"))
    train(tmp_path)
    assert_same_run(tmp_path, finished)


def test_the_hardware_chooses_the_precision_and_a_run_keeps_it(sample, tmp_path, monkeypatch):
    monkeypatch.delenv("TF_ENABLE_ONEDNN_OPTS", raising=False)
    monkeypatch.setattr(precision, "_PROCESSOR", processor := tmp_path / "cpuinfo")
    wide = tiny_config("gru").model.replace(units=256)
    assert precision.fastest_precision(wide) == "float32"
    processor.write_text("flags : avx2 avx512_bf16")
    assert precision.fastest_precision(tiny_config("gru").model) == "float32"

    def run():
        settings = {"model": wide.model_dump(), "training": {"steps": 1, "batch_size": 32}}
        options = {"source_lang": "eu", "target_lang": "es", "scale": "tiny", "settings": settings}
        return mtm_tf.train(sample / "dev.tsv", out=tmp_path / "run", **options)

    first = run()
    stored = read_json(tmp_path / "run/run.json")["config"]["training"]["precision"]
    assert stored == "mixed_bfloat16"
    processor.write_text("flags : avx2")
    assert run() == first


@pytest.mark.parametrize(
    ("gpus", "expected"),
    [([(9, 0)], "mixed_bfloat16"), ([(8, 6), (7, 5)], "mixed_float16"), ([(6, 1)], "float32")],
)
def test_the_oldest_gpu_chooses_the_precision(gpus, expected, monkeypatch):
    monkeypatch.setattr(precision, "_gpu_capabilities", lambda: gpus)
    assert precision.fastest_precision(tiny_config("gru").model.replace(units=256)) == expected


def test_nan_stops_the_run_and_keeps_the_last_good_checkpoint(train, tmp_path):
    def spoil(translator):
        translator.weights[0].assign(translator.weights[0] * np.nan)

    with pytest.raises(MtmError, match=r"step 8: .* no longer finite"):
        train(tmp_path, callbacks=[BeforeStep(8, spoil)])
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


def test_stock_callbacks_take_part_in_a_run_that_leaves_global_state_alone(train, tmp_path):
    random_state, numpy_state = random.getstate(), np.random.get_state()[1]
    history = keras.callbacks.History()
    # No epoch improves by so much.
    stock = [
        keras.callbacks.ModelCheckpoint(tmp_path / "best.keras", save_best_only=True),
        keras.callbacks.ReduceLROnPlateau(factor=0.5, patience=1, min_delta=99),
        keras.callbacks.EarlyStopping("val_chrf", mode="max", patience=2, min_delta=99),
        history,
    ]
    summary = train(tmp_path / "run", callbacks=stock, steps=40, warmup_steps=0, decay="none")
    assert summary["steps"] == 12
    assert history.history["learning_rate"] == pytest.approx([0.01, 0.01, 0.005])
    assert history.history["val_chrf"] == [entry["chrf"] for entry in summary["history"]]
    assert 0 < history.history["val_loss"][-1] < history.history["val_loss"][0]
    assert mtm_tf.Translator.load(tmp_path / "best.keras").translate(["Mahaia"]) != [""]
    assert random.getstate() == random_state
    assert np.array_equal(np.random.get_state()[1], numpy_state)
