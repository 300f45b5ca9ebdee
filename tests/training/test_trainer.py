import keras
import numpy as np
import pytest
import tensorflow as tf

from mtm_tf.data.batches import make_batch
from mtm_tf.training.optimizers import FusedAdam
from mtm_tf.training.schedules import WarmupDecay
from tests.tiny import compiled_trainer, tiny_config


@pytest.fixture(scope="module")
def batch(pairs, subwords):
    return make_batch(*map(tf.constant, zip(*pairs[:8], strict=True)), subwords)


@pytest.mark.parametrize(
    ("name", "training"),
    [
        ("gru", {"optimizer": "adadelta", "learning_rate": 5.0}),
        ("lstm", {"precision": "mixed_bfloat16"}),
        ("transformer", {"precision": "mixed_float16", "learning_rate": 0.02}),
    ],
)
def test_fit_learns_with_stock_callbacks(batch, subwords, name, training):
    trainer = compiled_trainer(tiny_config(name, 0.1, **training), subwords.size, subwords.start_id)
    data = tf.data.Dataset.from_tensors(batch)
    callbacks = [keras.callbacks.TerminateOnNaN()]
    history = trainer.fit(
        data.repeat(15),
        validation_data=data,
        epochs=2,
        callbacks=callbacks,
        shuffle=False,
        verbose=0,
    )
    first, second = history.history["val_loss"]
    assert second < first < np.log(subwords.size)
    assert history.history["loss"][0] > first
    assert trainer.model.compute_dtype == training.get("precision", "float32").removeprefix(
        "mixed_"
    )
    assert {weight.dtype for weight in trainer.model.weights} == {"float32"}


def test_fused_adam_matches_keras():
    ours, theirs = keras.Variable(np.ones(4, "float32")), keras.Variable(np.ones(4, "float32"))
    optimizers = FusedAdam(0.1), keras.optimizers.Adam(0.1, beta_2=0.98, epsilon=1e-8)
    for gradient in np.random.default_rng(0).normal(size=(5, 4)).astype("float32"):
        for optimizer, weight in zip(optimizers, (ours, theirs), strict=True):
            optimizer.apply([tf.constant(gradient)], [weight])
    np.testing.assert_allclose(ours.numpy(), theirs.numpy(), atol=1e-5)


@pytest.mark.parametrize(
    ("decay", "last"), [("none", 1), ("inverse_sqrt", 0.5), ("linear", 1 / 13)]
)
def test_the_rate_warms_up_and_decays(decay, last):
    schedule = WarmupDecay(peak=1, warmup_steps=4, steps=16, decay=decay)
    assert [float(schedule(done)) for done in (0, 3, 15)] == pytest.approx([0.25, 1, last])
    assert float(keras.optimizers.SGD(schedule).learning_rate) == 0.25
