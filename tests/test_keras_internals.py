"""Each test fails when Keras or KerasHub takes away something that it never promised."""

import keras
import keras_nlp
import numpy as np
import pytest
import tensorflow as tf

from mtm_tf import keras_internals


def test_a_seed_tensor_decides_the_numbers():
    def draw(*seed):
        return keras.random.uniform((3,), seed=keras_internals.FixedSeed(tf.constant(seed)))

    np.testing.assert_array_equal(draw(1, 2), tf.random.stateless_uniform([3], [1, 2]))


def test_an_optimizer_sums_over_replicas_in_the_method_that_we_replace():
    class Spy(keras_internals.TakesSummedGradients, keras.optimizers.SGD):
        def _all_reduce_sum_gradients(self, pairs):
            raise InterruptedError

    with pytest.raises(InterruptedError):
        Spy().apply([tf.ones(1)], [keras.Variable([0.0])])


def test_an_optimizer_shows_its_slots_and_its_exclusions():
    optimizer, weights = keras.optimizers.AdamW(), [keras.Variable([0.0]) for _ in range(2)]
    assert not keras_internals.has_decay_exclusions(optimizer)
    optimizer.exclude_from_weight_decay(var_names=["bias"])
    assert keras_internals.has_decay_exclusions(optimizer)
    optimizer.build(weights)
    assert keras_internals.slot_index(optimizer, weights[1].value) == 1


def test_an_encoder_shows_its_parts():
    block = keras_nlp.layers.TransformerEncoder(intermediate_dim=6, num_heads=2)
    block.build((None, 3, 4))
    parts = keras_internals.encoder_parts(block)
    assert sum(len(part.weights) for part in parts) == len(block.weights)
    assert (parts.expand.units, parts.contract.units) == (6, 4)
    assert parts.attention.query_dense in keras_internals.all_layers(block)


def test_a_byte_pair_tokenizer_forgets_its_words():
    tokenizer = keras_nlp.tokenizers.BytePairTokenizer(
        {"a": 0, "b": 1, "ab": 2, "<s>": 3}, ["a b"], unsplittable_tokens=["<s>"]
    )
    tokenize = tf.function(lambda: tokenizer.tokenize(tf.constant(["<s>ab"])).values)
    assert tokenize().numpy().tolist() == [3, 2]
    assert b"ab" in tokenizer.cache.id2value.export()[1].numpy()
    keras_internals.forget_words(tokenizer)
    assert tokenizer.cache.id2value.export()[1].numpy().tolist() == [b"<s>"]
    assert tokenize().numpy().tolist() == [3, 2]


def test_a_backup_says_where_to_go_on(tmp_path):
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    model.compile()
    backup = keras.callbacks.BackupAndRestore(tmp_path)
    backup.set_model(model)
    backup.on_epoch_end(2)
    assert keras_internals.take_restored_epoch(model) is None
    backup.on_train_begin()
    assert keras_internals.take_restored_epoch(model) == 3


def test_a_built_layer_accepts_weights_only_for_a_while():
    layer = keras.layers.Dense(1)
    layer.build((None, 1))
    with keras_internals.accepting_weights(layer):
        layer.extra = layer.add_weight((1,))
    assert len(layer.weights) == 3
    with pytest.raises(ValueError, match="already built"):
        layer.add_weight((1,))
