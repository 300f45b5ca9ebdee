"""XLA gives the results of the plain graph, and is asked for few shapes."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from mtm_tf import Translator
from mtm_tf.config.schema import SearchConfig
from mtm_tf.data.batches import Batch
from mtm_tf.layers.fixed_shapes import pairs_in_fixed_shape, rounded_up
from mtm_tf.models import build_model
from mtm_tf.search.batch import BatchSearch, length_limits
from mtm_tf.search.hints import phrase_hints
from mtm_tf.search.hypotheses import TokenRules
from mtm_tf.training.likelihood import LikelihoodTrainer
from mtm_tf.translation.compiled_search import CompiledSearch
from tests.tiny import MODELS

SIZE, START, END = 12, 0, 1
RULES = TokenRules(START, END, banned=np.arange(SIZE) == START, blank=np.zeros(SIZE, bool))
CONFIGS = MODELS | {"nllb": MODELS["transformer"].replace(token_before_start=END)}


def random_model(name):
    model, rng = build_model(CONFIGS[name], SIZE), np.random.default_rng(3)
    model.set_weights([rng.normal(0, 0.4, weight.shape) for weight in model.weights])
    return model


def sentences(lengths, seed=0):
    mask = np.arange(max(lengths)) < np.array(lengths)[:, None]
    tokens = np.random.default_rng(seed).integers(2, SIZE, mask.shape, dtype="int32")
    return tf.constant(tokens), tf.constant(mask)


@pytest.mark.parametrize(
    ("name", "beam", "hinted"), [("t5", 3, False), ("nllb", 2, True), ("gru", 1, False)]
)
def test_a_compiled_search_finds_the_same(name, beam, hinted):
    model, config = random_model(name), SearchConfig(beam=beam, n_best=beam, max_length_ratio=1)
    lengths, plain = [5, 1, 3], BatchSearch(model, RULES, config)
    hints = phrase_hints([[3, 4], [], [5]], 2, 3) if hinted else None
    hints = tf.nest.map_structure(tf.constant, hints) if hinted else None
    inputs = *sentences(lengths), length_limits(tf.constant(lengths), config), tf.constant([0, 0])
    kernel = model.embedding.output_kernel()
    expected = plain(*inputs, kernel, hints)

    open_shapes = [tf.TensorSpec([None] * each.shape.rank, each.dtype) for each in inputs[:3]]
    compiled = CompiledSearch(plain, 64)
    graph = tf.function(
        lambda *batch: compiled(*batch, inputs[3], kernel, hints), input_signature=open_shapes
    )
    found = graph(*inputs[:3])
    np.testing.assert_array_equal(found.lengths, expected.lengths)
    written = np.arange(found.tokens.shape[2]) < expected.lengths.numpy()[..., None]
    np.testing.assert_array_equal(found.tokens[written], expected.tokens[written])
    np.testing.assert_allclose(found.scores, expected.scores, atol=1e-4)


@pytest.mark.parametrize("name", ["t5", "gru"])
def test_a_compiled_update_is_the_same(name):
    batch, results = Batch(*sentences([5, 1, 3]), *sentences([2, 9, 4], seed=1)), []
    for jit_compile in False, True:
        trainer = LikelihoodTrainer(random_model(name), START, label_smoothing=0.1)
        trainer.model.config = trainer.model.config.replace(dropout=0)
        trainer.compile(keras.optimizers.SGD(1.0), jit_compile=jit_compile)
        results.append([trainer.train_on_batch(batch), *trainer.model.get_weights()])
    for plain, compiled in zip(*results, strict=True):
        np.testing.assert_allclose(compiled, plain, atol=1e-4)


def test_searches_of_any_size_need_few_compilations():
    shapes, compiled = set(), CompiledSearch(BatchSearch(None, RULES, SearchConfig()), 64)

    def note(source, mask, limits, *_):
        shapes.add(tuple(source.shape))
        return tf.zeros([len(limits), 1, 1]), limits, limits

    compiled._compiled = note
    rng = np.random.default_rng(0)
    for _ in range(200):
        lengths = rng.integers(1, rng.integers(2, 130), rng.integers(1, 65))
        compiled(*sentences(lengths), tf.constant(lengths, tf.int32), None, None)
    assert 10 < len(shapes) <= 18


def test_batches_of_so_many_tokens_need_few_compilations():
    shapes, rng = set(), np.random.default_rng(0)
    for longest in rng.integers(3, 129, 200):
        lengths = rng.integers(longest / 1.2, longest + 1, 2000)
        lengths = lengths[np.cumsum(lengths) <= 4096]
        padded = pairs_in_fixed_shape(*sentences(lengths), *sentences(lengths - 1))
        assert np.sum(padded[3]) == sum(lengths - 1)
        shapes.add(tuple(padded[0].shape))
    assert len(shapes) <= 24


def test_padding_adds_at_most_half():
    assert all(size <= int(rounded_up(size)) <= 1.5 * size for size in range(8, 600, 7))


def test_a_translator_trains_and_translates_with_xla():
    pairs = [("sukarra du", "tiene fiebre"), ("eztula du", "tiene tos")]
    sizes = {"model": {"encoder_layers": 1, "decoder_layers": 1}}
    translator = Translator.create(
        pairs, source_lang="eu", target_lang="es", scale="tiny", settings=sizes
    )
    sources, targets = map(list, zip(*pairs, strict=True))
    translator.compile(keras.optimizers.Adam(0.01), jit_compile=True)
    translator.fit(sources, targets, epochs=60, verbose=0)
    assert translator.translate([*sources, ""], jit_compile=True) == [*targets, ""]
