import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers

import mtm_tf
from mtm_tf import MtmError
from mtm_tf.rewards import ClassifierReward, load_classifier
from tests.classifiers import keras_classifier, keras_nlp_classifier

TEXTS = ["la mesa", "good good bad el libro la casa", "x"]
LABELS = ["negative", "positive"]


def probabilities(classifier):
    return [[prediction[label] for label in LABELS] for prediction in classifier(TEXTS)]


@pytest.mark.parametrize("activation", [None, "softmax"])
def test_a_keras_nlp_classifier_gives_its_own_probabilities(activation):
    model = keras_nlp_classifier(activation)
    own = model.predict(TEXTS, verbose=0)
    expected = own if activation else tf.nn.softmax(own).numpy()
    np.testing.assert_allclose(probabilities(load_classifier(model, LABELS)), expected, atol=1e-5)
    reward = ClassifierReward(model, LABELS)
    np.testing.assert_allclose(reward(TEXTS, TEXTS, ["Positive", 1, 1]), expected[:, 1], atol=1e-5)
    assert [r.label for r in mtm_tf.classify(TEXTS, reward)] == [LABELS[i] for i in own.argmax(1)]


@pytest.mark.parametrize(
    ("head", "to_probabilities"),
    [
        (lambda: [layers.Dense(2)], tf.nn.softmax),
        (lambda: [layers.Dense(2, "softmax")], tf.identity),
        (lambda: [layers.Dense(2), layers.Softmax()], tf.identity),
        (lambda: [layers.Dense(2), keras.ops.softmax], tf.identity),
        (lambda: [layers.Dense(2), layers.Activation("log_softmax")], tf.exp),
        (lambda: [keras.Sequential([layers.Dense(2, "softmax")])], tf.identity),
        (lambda: [layers.Dense(1, "sigmoid")], lambda p: tf.concat([1 - p, p], 1)),
        (lambda: [layers.Dense(1)], lambda x: tf.sigmoid(tf.concat([-x, x], 1))),
    ],
)
def test_the_last_operation_shows_whether_outputs_are_logits(head, to_probabilities):
    model = keras_classifier(*head(), shape=(1,))
    expected = to_probabilities(model(tf.constant(TEXTS)[:, None]))
    np.testing.assert_allclose(probabilities(load_classifier(model, LABELS)), expected, atol=1e-5)


def test_what_a_model_does_not_show_must_be_stated():
    model = keras_classifier(layers.Dense(2), layers.Lambda(keras.ops.softmax))
    with pytest.raises(MtmError, match="Pass logits=True or logits=False"):
        load_classifier(model, LABELS)
    stated = probabilities(load_classifier(model, LABELS, logits=False))
    np.testing.assert_allclose(stated, model(tf.constant(TEXTS)), atol=1e-6)
    model.compile(loss=keras.losses.SparseCategoricalCrossentropy(from_logits=False))
    assert probabilities(load_classifier(model, LABELS)) == stated
    with pytest.raises(MtmError, match="must take strings"):
        load_classifier(keras.Sequential([keras.Input((3,)), layers.Dense(2)]))


def test_a_model_is_known_by_its_weights_and_not_by_its_layers_names():
    first, same, other = (keras_classifier(layers.Dense(2)) for _ in range(3))
    other.weights[-1].assign([1.0, 2.0])
    identities = [load_classifier(model).identity for model in (first, same, other)]
    assert identities[0] == identities[1] != identities[2]
