import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf

from mtm_tf.files import read_json
from tests.training.one_update import CASES, updated_weights
from tests.training.worker_fit import weights_after_fit

SCRIPT = [sys.executable, "-m", "tests.training.one_update"]
ROOT = Path(__file__).parents[2]


@contextmanager
def two_workers(command_of):
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        cluster = {"worker": [f"127.0.0.1:{server.getsockname()[1]}" for server in (a, b)]}
    workers = []
    for index in range(2):
        config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
        workers.append(
            subprocess.Popen(command_of(index), cwd=ROOT, env={**os.environ, "TF_CONFIG": config})
        )
    try:
        yield workers
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()


def run_two_workers(command_of):
    with two_workers(command_of) as workers:
        assert [worker.wait(timeout=300) for worker in workers] == [0, 0]


@pytest.fixture(scope="module")
def expected():
    """On one replica, without accumulation."""
    plain = {name: case.replace(training={"accumulation": 1}) for name, case in CASES.items()}
    return {
        name: updated_weights(case, tf.distribute.get_strategy()) for name, case in plain.items()
    }


def assert_same(path, expected):
    for name in CASES:
        np.testing.assert_allclose(np.load(path)[name], expected[name], atol=2e-5)


def test_accumulation_gives_the_same_update(expected):
    config = CASES["transformer"].replace(training={"accumulation": 3})
    weights = updated_weights(config, tf.distribute.get_strategy())
    np.testing.assert_allclose(weights, expected["transformer"], atol=2e-5)


def test_two_devices_give_the_same_update(expected, tmp_path):
    subprocess.run([*SCRIPT, "devices", tmp_path / "weights.npz"], cwd=ROOT, check=True)
    assert_same(tmp_path / "weights.npz", expected)


def test_two_workers_give_the_same_update(expected, tmp_path):
    run_two_workers(lambda index: [*SCRIPT, "workers", tmp_path / f"{index}.npz"])
    assert_same(tmp_path / "0.npz", expected)
    assert_same(tmp_path / "1.npz", expected)


def test_fit_on_two_workers_equals_fit_on_one(tmp_path):
    run_two_workers(lambda _: [sys.executable, "-m", "tests.training.worker_fit", tmp_path])
    chief, other = (np.load(tmp_path / f"worker{rank}.npz") for rank in range(2))
    assert len((tmp_path / "log.csv").read_text().splitlines()) == 1 + 3
    saved = keras.saving.load_model(tmp_path / "best.keras")
    _, dataset, alone = weights_after_fit(tf.distribute.get_strategy(), tmp_path)
    np.testing.assert_allclose(chief["trained"], alone, atol=2e-5)
    assert saved.evaluate(dataset, verbose=0) == pytest.approx(min(alone[3:6]), abs=2e-5)
    for stage in "trained", "adapted":
        np.testing.assert_array_equal(chief[stage], other[stage])


def test_two_workers_go_on_after_one_is_killed(sample, tmp_path):
    command = [
        Path(sys.executable).with_name("mtm"),
        *("train", f"--train={sample / 'general.tsv'}", "--source_lang=eu", "--target_lang=es"),
        *("--arch=gru", "--scale=tiny", "--set", "training.steps=30", "training.evaluate_every=10"),
    ]
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    run_two_workers(lambda _: [*command, f"--out={whole}"])
    first, _, last = read_json(whole / "summary.json")["history"]
    assert last["loss"] < first["loss"]

    with two_workers(lambda _: [*command, f"--out={broken}"]) as (chief, other):
        while chief.poll() is None and not any(broken.glob("checkpoints/state-*")):
            time.sleep(0.01)
        other.kill()
    assert not (broken / "summary.json").exists()
    run_two_workers(lambda _: [*command, f"--out={broken}"])
    assert read_json(broken / "summary.json") == read_json(whole / "summary.json")


def test_the_policy_gradient_the_workflows_and_the_keras_guide_on_two_devices(
    trained_run, tweets, tmp_path
):
    script = [sys.executable, "-m", "tests.training.two_devices"]
    subprocess.run([*script, trained_run, tweets / "bert", tmp_path], cwd=ROOT, check=True)
