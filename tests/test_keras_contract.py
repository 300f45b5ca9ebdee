"""One test of Keras's contract, for every public layer and model."""

import inspect
import json
import subprocess
import sys
import zipfile
from typing import Any, NamedTuple

import keras
import numpy as np
import pytest
import tensorflow as tf

import mtm_tf
from mtm_tf import keras_registry, layers, models
from mtm_tf.storage.card import ModelCard
from tests.tiny import MODELS

RNG = np.random.default_rng(0)
TARGET, SOURCE = (RNG.normal(size=shape).astype("float32") for shape in [(2, 5, 8), (2, 7, 6)])
TOKENS, TEXTS = RNG.integers(9, size=(2, 5), dtype="int32"), tf.constant(["Mahaia dago.", "Ura"])
PAIR = TOKENS, np.arange(5) < np.array([[5], [2]]), TOKENS[:, :3]
BLOCK = {"heads": 2, "hidden": 4, "dropout": 0.5}


class Case(NamedTuple):
    options: dict[str, Any]
    inputs: tuple
    has_dropout: bool = False


LAYERS = {
    layers.AdditiveAttention: Case({"units": 3}, (TARGET, SOURCE)),
    layers.AttentionHistory: Case({}, (TARGET[:, 0], SOURCE[:, 0], SOURCE[:, 1])),
    layers.ConditionalDecoder: Case({"units": 3, "cell": "lstm"}, (TARGET, SOURCE)),
    layers.DecoderBlock: Case(BLOCK, (TARGET, SOURCE), has_dropout=True),
    layers.Embedding: Case({"vocabulary_size": 9, "width": 4}, (TOKENS,)),
    layers.EncoderBlock: Case(BLOCK | {"norm_first": False}, (TARGET,), has_dropout=True),
    layers.FeedForward: Case({"hidden": 4, "gated": True, "activation": "gelu"}, (TARGET,)),
    layers.GRUCell: Case({"units": 3}, (TARGET,)),
    layers.LSTMCell: Case({"units": 3}, (TARGET,)),
    layers.LayerNorm: Case({"rms": True}, (TARGET,)),
    layers.Linear: Case({"units": 3, "use_bias": False}, (TARGET,)),
    layers.MultiHeadAttention: Case({"heads": 2}, (TARGET, SOURCE)),
    layers.RelativePositions: Case({"heads": 2, "causal": True}, (TOKENS[0], TOKENS[1])),
    layers.SharedEmbedding: Case({"vocabulary_size": 9, "width": 4}, (TOKENS,)),
    models.Recurrent: Case({"config": MODELS["gru"], "vocabulary_size": 9}, (PAIR,), True),
    models.Transformer: Case({"config": MODELS["t5"], "vocabulary_size": 9}, (PAIR,), True),
}
TRAINERS = mtm_tf.LikelihoodTrainer, mtm_tf.PolicyTrainer, mtm_tf.Translator
every_layer = pytest.mark.parametrize("kind", LAYERS, ids=lambda kind: kind.__name__)


def public_objects():
    packages = (
        mtm_tf,
        layers,
        models,
        mtm_tf.callbacks,
        mtm_tf.data,
        mtm_tf.objectives,
        mtm_tf.rewards,
    )
    found = {getattr(package, name) for package in packages for name in package.__all__}
    return {each for each in found if not inspect.ismodule(each)}


def in_a_model(layer, inputs):
    symbols = keras.tree.map_structure(
        lambda x: keras.Input(batch_shape=(None,) * min(x.ndim, 1) + x.shape[1:], dtype=x.dtype),
        inputs,
    )
    runner = (
        keras.layers.RNN(layer, dtype=layer.dtype_policy) if hasattr(layer, "state_size") else layer
    )
    return keras.Model(keras.tree.flatten(symbols), runner(*symbols))


def run(model, inputs, **options):
    return model(keras.tree.flatten(inputs), **options)


def test_every_public_class_is_covered_and_can_be_found_by_a_file():
    classes = {each for each in public_objects() if inspect.isclass(each)}
    assert {each for each in classes if issubclass(each, keras.Layer)} == {*LAYERS, *TRAINERS}
    for kind in *LAYERS, *TRAINERS:
        assert kind.__name__ in keras_registry.MODULES
        assert kind.__call__ is keras.Layer.__call__


@pytest.mark.parametrize(
    "public", sorted(public_objects() - {mtm_tf.MtmError}, key=str), ids=lambda each: each.__name__
)
def test_a_docstring_has_an_example_and_names_every_argument(public):
    _, _, arguments = public.__doc__.partition("Args:")
    assert "Example:" in public.__doc__
    signature = inspect.signature(public.__init__ if hasattr(public, "build") else public)
    assert [name for name in signature.parameters if name not in arguments + "self kwargs"] == []


@every_layer
def test_it_trains_inside_a_functional_model_and_survives_a_keras_file(kind, tmp_path):
    options, inputs, has_dropout = LAYERS[kind]
    layer = kind(**options, name="mine", seed=1)
    assert layer.built == isinstance(layer, keras.Model)
    model = in_a_model(layer, inputs)
    assert (layer.built, layer.name) == (True, "mine")
    assert len(model.trainable_weights) == len(list(layer.named_weights())) > 0
    model.set_weights([RNG.normal(size=weight.shape) for weight in model.weights])

    with tf.GradientTape() as tape:
        outputs = run(model, inputs)
        loss = tf.reduce_sum(tf.sin(outputs))
    assert tf.TensorShape(model.output.shape).is_compatible_with(outputs.shape)
    gradients = tape.gradient(loss, model.trainable_weights)
    # The embedding's bias is the output layer's.
    assert sum(gradient is None for gradient in gradients) == (kind is layers.SharedEmbedding)
    assert np.allclose(run(model, inputs, training=True), outputs) != has_dropout

    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(run(loaded, inputs), outputs)
    layer.trainable = False
    assert not model.trainable_weights


@every_layer
def test_its_config_gives_the_same_layer_in_the_same_precision(kind):
    options, inputs, _ = LAYERS[kind]
    layer = kind(**options, name="mine", seed=1, dtype="mixed_bfloat16")
    stored = json.dumps(keras.saving.serialize_keras_object(layer))
    copy = keras.saving.deserialize_keras_object(json.loads(stored))
    assert copy.get_config() == layer.get_config()
    ours, theirs = (run(in_a_model(each, inputs), inputs) for each in (layer, copy))
    assert ours.dtype == ("float32" if isinstance(layer, keras.Model) else "bfloat16")
    assert {weight.dtype for weight in layer.weights} == {"float32"}
    np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize(
    "kind",
    [
        layers.MultiHeadAttention,
        layers.AdditiveAttention,
        layers.DecoderBlock,
        layers.ConditionalDecoder,
    ],
)
def test_a_keras_mask_hides_the_source_s_padding(kind):
    layer, padded = kind(**LAYERS[kind].options), np.pad(SOURCE, [(0, 0), (0, 3), (0, 0)])
    masked = layer(TARGET, keras.layers.Masking()(padded))
    np.testing.assert_allclose(masked, layer(TARGET, SOURCE), atol=1e-5)


def test_attention_equals_that_of_keras():
    ours, theirs = layers.MultiHeadAttention(heads=2), keras.layers.MultiHeadAttention(2, 4)
    for layer in ours, theirs:
        layer(TARGET, TARGET)
    ours.set_weights([RNG.normal(size=weight.shape) for weight in ours.weights])
    theirs.set_weights(
        [a.reshape(b.shape) for a, b in zip(ours.get_weights(), theirs.weights, strict=True)]
    )
    outputs = [layer(TARGET, TARGET, use_causal_mask=True) for layer in (ours, theirs)]
    np.testing.assert_allclose(*outputs, atol=1e-4)


def compiled(kind, subwords):
    """A trainer, a batch to train it on, and an input to call it on."""
    card = ModelCard(source_lang="eu", target_lang="es", model=MODELS["transformer"])
    card = card.replace(search={"beam": 1, "keep_numbers": False, "max_length_ratio": 0.2})
    network = models.Transformer(card.model, subwords.size, seed=0)
    batch, inputs = (TEXTS, TEXTS), TEXTS
    if kind is mtm_tf.LikelihoodTrainer:
        trainer = kind(network, subwords.start_id, 0.1, name="mine")
        batch, inputs = mtm_tf.data.make_batch(TEXTS, TEXTS, subwords), PAIR
    elif kind is mtm_tf.Translator:
        trainer = kind(network, subwords, card, name="mine")
    else:
        translator = mtm_tf.Translator(network, subwords, card)
        trainer = kind(translator, by_length, "mo_reinforce", 2, anchor_weight=0.1, name="mine")
    trainer.compile(keras.optimizers.Adam(mtm_tf.WarmupDecay(0.01, 1, 9)))
    return trainer, batch, inputs


def by_length(sources, translations, targets):
    return list(map(len, translations))


@pytest.mark.parametrize("kind", TRAINERS, ids=lambda kind: kind.__name__)
def test_a_trainer_goes_on_from_its_keras_file(kind, subwords, tmp_path, capsys):
    trainer, batch, inputs = compiled(kind, subwords)
    trainer.summary()
    trainer.model.summary()
    assert f"{trainer.model.count_params():,}" in capsys.readouterr().out
    trainer.train_on_batch(batch)
    trainer.save(tmp_path / "trainer.keras")
    loaded = keras.saving.load_model(tmp_path / "trainer.keras")
    assert (type(loaded), loaded.name) == (kind, "mine")
    np.testing.assert_array_equal(loaded(inputs), trainer(inputs))
    if kind is mtm_tf.PolicyTrainer:
        with pytest.raises(mtm_tf.MtmError, match="holds no reward"):
            loaded.train_on_batch(batch)
        loaded.reward = by_length
    assert loaded.train_on_batch(batch) == trainer.train_on_batch(batch)
    for ours, theirs in zip(loaded.weights, trainer.weights, strict=True):
        np.testing.assert_array_equal(ours.numpy(), theirs.numpy())


def test_a_translator_is_a_layer_of_strings(translator):
    text = keras.Input((), dtype="string")
    expected = [each.encode() for each in translator.translate(["Mahaia dago.", "Ura"])]
    assert keras.Model(text, translator(text))(TEXTS).numpy().tolist() == expected
    assert translator.predict(["Mahaia dago.", "Ura"], verbose=0).tolist() == expected


def test_a_fresh_process_needs_only_to_import_the_package(translator, tmp_path):
    translator.save(tmp_path / "model.keras")
    code = "import mtm_tf, keras; print(*keras.saving.load_model('model.keras').translate(['Ura']))"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert [printed.strip()] == translator.translate(["Ura"])


def test_a_name_in_a_file_is_never_imported(subwords, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "planted.py").write_text("raise SystemExit")
    compiled(mtm_tf.PolicyTrainer, subwords)[0].save("own.keras")
    with zipfile.ZipFile("own.keras") as own, zipfile.ZipFile("edited.keras", "w") as edited:
        for name in own.namelist():
            edited.writestr(name, own.read(name).replace(b'"mo_reinforce"', b'"planted:weights"'))
    assert keras.saving.load_model("edited.keras").objective is None
