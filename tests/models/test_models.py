import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import ops

from mtm_tf.layers import recurrence
from mtm_tf.layers.cells import GRUCell, LSTMCell
from mtm_tf.models import build_model
from mtm_tf.training.losses import token_losses
from tests.tiny import MODELS

VOCABULARY, START = 11, 1
RNG = np.random.default_rng(0)
SOURCE = RNG.integers(VOCABULARY, size=(3, 6), dtype="int32")
MASK = np.arange(6) < np.array([[6], [1], [4]])
TARGET = RNG.integers(VOCABULARY, size=(3, 5), dtype="int32")
PREVIOUS = np.pad(TARGET[:, :-1], [(0, 0), (1, 0)], constant_values=START)


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    model = build_model(MODELS[request.param], VOCABULARY)
    # Fresh biases are zero, which would hide one that is left out.
    rng = np.random.default_rng(1)
    model.set_weights([rng.normal(0, 0.4, weight.shape) for weight in model.weights])
    return model


def test_cached_decoding_equals_the_teacher_forced_pass(model):
    forced = model((SOURCE, MASK, PREVIOUS)).numpy()
    encoded = model.encode(ops.array(SOURCE), ops.array(MASK))
    state = model.initial_state(encoded)
    for position in range(TARGET.shape[1]):
        previous = ops.array(PREVIOUS[:, position])
        log_probs, attention, state = model.step(previous, ops.array(position), state, encoded)
        np.testing.assert_allclose(log_probs, forced[:, position], atol=2e-5)
        np.testing.assert_allclose(np.sum(attention.numpy() * MASK, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(np.exp(forced).sum(axis=-1), 1, atol=1e-5)


def test_padding_and_neighbours_change_nothing(model):
    together = model((SOURCE, MASK, PREVIOUS))
    for row, length in enumerate(MASK.sum(axis=1)):
        alone = model((SOURCE[[row], :length], MASK[[row], :length], PREVIOUS[[row]]))
        np.testing.assert_allclose(alone[0], together[row], atol=2e-5)


def test_the_loss_is_keras_cross_entropy_on_real_tokens(model):
    # With a pointer, smoothing concerns only the generator, so Keras has no counterpart.
    smoothing = 0.0 if getattr(model.config, "pointer", False) else 0.2
    target_mask = np.arange(5) < np.array([[2], [5], [1]])
    expected = keras.losses.categorical_crossentropy(
        np.eye(VOCABULARY)[TARGET], model((SOURCE, MASK, PREVIOUS)), True, smoothing
    )
    batch = tuple(map(ops.array, (SOURCE, MASK, TARGET, target_mask)))
    losses = token_losses(model, batch, START, smoothing)
    np.testing.assert_allclose(losses, expected.numpy() * target_mask, atol=2e-5)


@pytest.mark.parametrize("name", ["gru", "lstm"])
def test_gradients_made_after_the_loop_equal_those_made_in_it(name, monkeypatch):
    model = build_model(MODELS[name], VOCABULARY)
    batch = tuple(map(ops.array, (SOURCE, MASK, TARGET, np.arange(5) < np.array([[2], [5], [1]]))))

    def gradients():
        with tf.GradientTape() as tape:
            loss = ops.sum(token_losses(model, batch, START))
        return list(map(tf.convert_to_tensor, tape.gradient(loss, model.weights)))

    after = tf.function(gradients, autograph=False)()
    monkeypatch.setattr(recurrence, "ON_TENSORFLOW", False)
    for ours, plain in zip(after, gradients(), strict=True):
        np.testing.assert_allclose(ours, plain, atol=1e-5)


def test_networks_that_share_weights_still_change_apart():
    first, second = (build_model(MODELS["transformer"], VOCABULARY, seed=0) for _ in range(2))
    second.embedding.bias.assign_add(np.ones(VOCABULARY))
    before = first.get_named_weights()
    first.share_equal_weights(second)
    second.embedding.table.assign_add(np.ones(second.embedding.table.shape))
    np.testing.assert_equal(first.get_named_weights(), before)


def test_every_weight_has_a_name(model):
    assert len(model.get_named_weights()) == len(model.weights)


@pytest.mark.parametrize("kind", ["gru", "lstm"])
def test_cells_match_those_of_keras(kind):
    ours = GRUCell(3) if kind == "gru" else LSTMCell(3)
    ours.build((2, 4))
    ours.set_weights([RNG.normal(size=weight.shape) for weight in ours.weights])
    kernel, bias, recurrent_kernel, recurrent_bias = ours.get_weights()
    if kind == "gru":
        theirs, biases = keras.layers.GRUCell(3), np.stack([bias, recurrent_bias])
    else:
        theirs, biases = (
            keras.layers.LSTMCell(3),
            bias + recurrent_bias + np.repeat([0, 1, 0, 0], 3),
        )
    theirs.build((2, 4))
    theirs.set_weights([kernel, recurrent_kernel, biases])
    x = keras.random.normal((2, 4), seed=0)
    state = [keras.random.normal((2, 3), seed=seed) for seed in range(1 if kind == "gru" else 2)]
    np.testing.assert_allclose(ours(x, state)[1], theirs(x, state)[1], atol=1e-5)
