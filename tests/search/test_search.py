from collections import Counter
from itertools import product

import numpy as np
import pytest
from keras import ops

from mtm_tf.config.schema import SearchConfig
from mtm_tf.models import build_model
from mtm_tf.models.seq2seq import State, Step
from mtm_tf.search.hypotheses import TokenRules
from mtm_tf.search.loop import search
from tests.tiny import MODELS

START, END, WORDS, SIZE = 0, 1, (2, 3, 4), 5
IDS = np.arange(SIZE)
RULES = TokenRules(START, END, banned=IDS == START, blank=IDS < 0)
SOURCE = np.array([[2, 3, 4, 1], [4, 1, 1, 1]], "int32")
MASK = np.array([[1, 1, 1, 1], [1, 1, 0, 0]], bool)
LIMITS = [3, 2]


def run(step, encoded, state, mask, limits, rules=RULES, seed=0, **options):
    """For each sentence, its hypotheses as (tokens, score)."""
    config = SearchConfig(**options)
    found = search(
        step,
        encoded,
        state,
        ops.array(mask),
        ops.array(limits),
        rules,
        config,
        ops.array([seed, 0]),
    )
    return [
        [(tuple(tokens[:length]), score) for tokens, length, score in zip(*sentence, strict=True)]
        for sentence in zip(*(part.numpy().tolist() for part in found), strict=True)
    ]


def run_model(model, **options):
    encoded = model.encode(ops.array(SOURCE), ops.array(MASK))
    return run(model.step, encoded, model.initial_state(encoded), MASK, LIMITS, **options)


def run_fixed(probabilities, limit=1, **options):
    """Searches a model whose next token never depends on anything."""

    def step(previous, position, state, encoded):
        rows = len(previous)
        return Step(ops.tile(ops.log([probabilities]), [rows, 1]), ops.ones((rows, 1)), state)

    return run(step, ops.zeros(1), State(ops.zeros(1)), [[True]], [limit], **options)[0]


def forced(model, row, tokens):
    """The log-probability of `tokens` and the end token, and the attention that they add up to."""
    length = MASK[row].sum()
    encoded = model.encode(ops.array(SOURCE[[row], :length]), ops.array(MASK[[row], :length]))
    state, total, coverage = model.initial_state(encoded), 0.0, 0.0
    for position, (previous, token) in enumerate(
        zip((START, *tokens), (*tokens, END), strict=True)
    ):
        log_probs, attention, state = model.step(
            ops.array([previous]), ops.array(position), state, encoded
        )
        total, coverage = total + float(log_probs[0, token]), coverage + attention.numpy()[0]
    return total, coverage


@pytest.fixture(scope="module", params=["transformer", "gru", "lstm"])
def model(request):
    model = build_model(MODELS[request.param], SIZE)
    rng = np.random.default_rng(2)
    model.set_weights([rng.normal(0, 0.5, weight.shape) for weight in model.weights])
    return model


@pytest.fixture(scope="module")
def everything(model):
    """Every translation of each sentence, with its `forced` scores."""
    return [
        {t: forced(model, row, t) for n in range(1, limit + 1) for t in product(WORDS, repeat=n)}
        for row, limit in enumerate(LIMITS)
    ]


@pytest.mark.parametrize(("length_penalty", "coverage_penalty"), [(0, 0), (1, 0), (0.6, 0.4)])
def test_a_wide_beam_equals_exhaustive_search(model, everything, length_penalty, coverage_penalty):
    found = run_model(
        model, beam=40, n_best=10, length_penalty=length_penalty, coverage_penalty=coverage_penalty
    )
    for hypotheses, translations in zip(found, everything, strict=True):
        scores = {
            tokens: total / (len(tokens) + 1) ** length_penalty
            + coverage_penalty * np.log(np.minimum(coverage, 1)).sum()
            for tokens, (total, coverage) in translations.items()
        }
        best = sorted(scores, key=scores.get, reverse=True)[:10]
        assert [tokens for tokens, _ in hypotheses] == best
        assert [score for _, score in hypotheses] == pytest.approx(
            [scores[t] for t in best], abs=1e-4
        )


@pytest.mark.parametrize("options", [{"beam": 1}, {"sample": True, "n_best": 20, "temperature": 3}])
def test_scores_of_greedy_search_and_samples_equal_rescoring(model, everything, options):
    for hypotheses, translations in zip(run_model(model, **options), everything, strict=True):
        for tokens, score in hypotheses:
            assert score == pytest.approx(translations[tokens][0], abs=1e-4)


def test_length_penalty_changes_the_ranking():
    probabilities = [0.01, 0.3, 0.6, 0.05, 0.04]
    assert run_fixed(probabilities, limit=4, length_penalty=0)[0][0] == (2,)
    assert run_fixed(probabilities, limit=4, length_penalty=1)[0][0] == (2, 2, 2, 2)


@pytest.mark.parametrize("options", [{"beam": 1}, {"beam": 3}, {"sample": True}])
def test_an_empty_or_blank_translation_is_never_returned(options):
    rules = TokenRules(START, END, banned=IDS == START, blank=IDS == 2)
    ((tokens, _),) = run_fixed([0.3, 0.5, 0.19, 0.006, 0.004], limit=5, rules=rules, **options)
    assert {3, 4} & set(tokens)
    assert START not in tokens


@pytest.mark.parametrize(
    ("options", "weights"),
    [
        ({}, [5, 3, 2]),
        ({"temperature": 0.5}, [25, 9, 4]),
        ({"top_k": 2}, [5, 3, 0]),
        ({"top_p": 0.45}, [1, 0, 0]),
        ({"top_p": 0.55}, [5, 3, 0]),
        ({"top_k": 99}, [5, 3, 2]),
    ],
)
def test_samples_follow_the_distribution(options, weights):
    samples = run_fixed([0.25, 0.25, 0.25, 0.15, 0.1], sample=True, n_best=4000, **options)
    counts = Counter(tokens for tokens, _ in samples)
    shares = [counts[word,] / len(samples) for word in WORDS]
    assert shares == pytest.approx(np.divide(weights, sum(weights)), abs=0.03)
    assert [share == 0 for share in shares] == [weight == 0 for weight in weights]


def test_samples_depend_on_the_seed_alone():
    first, again, other = (
        run_fixed([0.2] * 5, limit=6, sample=True, n_best=5, seed=seed) for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize("size", [1024, 1500, 3000])
def test_a_beam_finds_the_likeliest_tokens_of_a_large_vocabulary(size):
    probabilities = np.random.default_rng(size).dirichlet(np.ones(size)).astype("float32")
    # Neighbours, which share a block, and the last token, whose block may be padded.
    probabilities[[700, 701, size - 1]] = 0.03, 0.01, 0.02
    ids = np.arange(size)
    rules = TokenRules(START, END, banned=ids == START, blank=ids < 0)
    found = run_fixed(probabilities.tolist(), rules=rules, beam=4, n_best=4)
    assert [token for (token,), _ in found] == (2 + np.argsort(-probabilities[2:])[:4]).tolist()
