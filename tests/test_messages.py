import logging
import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
import tensorflow as tf
from absl import logging as absl_logging

import mtm_tf
from mtm_tf import devices
from mtm_tf.messages import say
from mtm_tf.models import build_model
from mtm_tf.storage.card import ModelCard
from tests.tiny import MODELS

SPEAK = "from mtm_tf.messages import say, warn; say('step'); warn('mind')"


@pytest.mark.parametrize(
    ("level", "heard"),
    [(None, "step mind"), ("info", "step mind"), ("warning", "mind"), ("error", "")],
)
def test_absl_s_verbosity_governs_the_messages(level, heard):
    setup = f"from absl import logging; logging.set_verbosity({level!r})" if level else "pass"
    done = subprocess.run(
        [sys.executable, "-c", f"{setup}; {SPEAK}"], capture_output=True, text=True
    )
    assert [word for word in ("step", "mind") if word in done.stderr] == heard.split()
    assert (done.returncode, done.stdout) == (0, "")


def test_progress_is_still_shown_after_an_export(subwords, tmp_path, capfd):
    card = ModelCard(source_lang="eu", target_lang="es", model=MODELS["gru"])
    translator = mtm_tf.Translator(build_model(card.model, subwords.size, seed=0), subwords, card)
    mtm_tf.export_savedmodel(translator, tmp_path / "export", beam=1, keep_numbers=False)
    say("still here")
    assert "still here" in capfd.readouterr().err


@pytest.mark.skipif(tf.config.list_physical_devices("GPU") != [], reason="This GPU can be used.")
@pytest.mark.parametrize(("visible", "warned"), [("0", True), ("-1", False)])
def test_a_gpu_that_tensorflow_cannot_use_is_named(tmp_path, monkeypatch, caplog, visible, warned):
    (tool := tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU 0")
    tool.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    devices.warn_of_unused_gpu.cache_clear()
    with caplog.at_level(logging.INFO, absl_logging.get_absl_logger().name):
        devices.announce_devices(tf.distribute.get_strategy())
    assert "Using the CPU." in caplog.text
    assert ("gpu extra" in caplog.text) == warned


@pytest.mark.skipif(not os.environ.get("CI"), reason="A developer may install what they like.")
def test_the_product_is_tested_without_pytorch_or_transformers():
    assert not any(map(find_spec, ["torch", "transformers"]))
