"""A policy with six possible outputs, so that every expectation can be enumerated."""

from dataclasses import replace
from functools import partial
from itertools import product

import keras
import numpy as np
import pytest
import tensorflow as tf

import mtm_tf
from mtm_tf.adaptation.policy import PolicyTrainer
from mtm_tf.config.adaptation import AdaptConfig
from mtm_tf.models import build_model
from mtm_tf.storage.folder import ModelCard
from tests.tiny import MODELS

TEXT, WORDS, ALPHA, TEMPERATURE = "Mahaia dago", (300, 301), 0.7, 1.25
OUTPUTS = [*product(WORDS), *product(WORDS, repeat=2)]
REWARDS = np.array([0.1, 0.9, 0.4, 0.0, 1.0, 0.6], "float32")


def policy_config(**changes):
    return AdaptConfig.load(
        "default", {"policy": {"samples": 2, "alpha": ALPHA, "temperature": TEMPERATURE, **changes}}
    ).policy


def two_word_translator(architecture, subwords, seed):
    keras.utils.set_random_seed(seed)
    card = ModelCard(source_lang="eu", target_lang="es", model=MODELS[architecture])
    card = card.replace(search={"max_length_ratio": 0.01})
    translator = mtm_tf.Translator(build_model(card.model, subwords.size), subwords, card)
    allowed = np.isin(np.arange(subwords.size), [*WORDS, subwords.end_id])
    translator.rules = replace(translator.rules, banned=~allowed, blank=np.zeros_like(allowed))
    return translator


def exact_log_probs(translator):
    """Of each output, from the model's plain teacher-forced call."""
    subwords = translator.subwords
    source, mask = subwords.pad_source(subwords.encode(tf.constant([TEXT] * 2)))
    previous = tf.constant([[subwords.start_id, word] for word in WORDS])
    scores = tf.gather(translator.model(source, mask, previous), [*WORDS, subwords.end_id], axis=2)
    scores /= TEMPERATURE
    first, second = tf.nn.log_softmax(scores[0, 0, :2]), tf.nn.log_softmax(scores[:, 1])
    # After two words the end is forced.
    return tf.concat([first + second[:, 2], tf.reshape(first[:, None] + second[:, :2], [-1])], 0)


@pytest.fixture(scope="module", params=["transformer", "gru", "lstm"])
def trainer(request, subwords):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mtm_tf.translation.graph._EXTRA_TOKENS", 2)
        translator, start = (two_word_translator(request.param, subwords, s) for s in (0, 1))
        texts = subwords.decode(tf.ragged.constant(OUTPUTS)).numpy()
        table = dict(zip(map(bytes.decode, texts), REWARDS, strict=True))

        def reward(translations, labels):
            return np.array([table[text] for text in translations])

        trainer = PolicyTrainer(translator, reward, policy_config(), start)
        trainer.compile(keras.optimizers.SGD(1.0))
        yield trainer


def outputs_of(candidates):
    rows = zip(candidates.tokens.numpy(), candidates.lengths.numpy(), strict=True)
    return [
        tuple(OUTPUTS.index(tuple(each[: n - 1])) for each, n in zip(*row, strict=True))
        for row in rows
    ]


def test_samples_follow_the_policy_and_rescore_alike(trainer):
    candidates, _ = trainer.sample([TEXT] * 1500)
    drawn, exact = np.array(outputs_of(candidates)), exact_log_probs(trainer.policy).numpy()
    np.testing.assert_allclose(np.bincount(drawn.flat) / drawn.size, np.exp(exact), atol=0.03)
    np.testing.assert_allclose(candidates.log_probs, exact[drawn], atol=1e-5)
    np.testing.assert_allclose(candidates.rescore(trainer.policy), exact[drawn], atol=1e-5)


def expected_reward(log_p, start):
    return tf.reduce_sum(tf.exp(log_p) * REWARDS)


def over_pairs(term, log_p, start):
    chance = np.exp(log_p)
    return sum(chance[i] * chance[j] * term(log_p, i, j) for i, j in product(range(6), repeat=2))


def best_candidate(log_p, i, j):
    best = i if REWARDS[i] >= REWARDS[j] else j
    return REWARDS[best] * log_p[best]


def reward_among_candidates(log_p, i, j):
    distinct = sorted({i, j})
    return tf.reduce_sum(tf.nn.softmax(ALPHA * tf.gather(log_p, distinct)) * REWARDS[distinct])


def less_divergence(log_p, start):
    kl = tf.reduce_sum(tf.exp(log_p) * (log_p - exact_log_probs(start)))
    return expected_reward(log_p, start) - 0.3 * kl


def plus_starting_likelihood(log_p, start):
    (own,) = start.search_texts(
        tf.constant([TEXT]), [0, 0], start.card.search.greedy()
    ).translations
    texts = start.subwords.decode(tf.ragged.constant(OUTPUTS)).numpy().tolist()
    return expected_reward(log_p, start) + 0.3 * log_p[texts.index(own[0])]


@pytest.mark.parametrize(
    ("changes", "goal"),
    [
        ({"objective": "reinforce"}, expected_reward),
        ({"objective": "rloo"}, expected_reward),
        ({"objective": "mo_reinforce"}, partial(over_pairs, best_candidate)),
        ({"objective": "mrt"}, partial(over_pairs, reward_among_candidates)),
        ({"anchor": "kl", "anchor_weight": 0.3}, less_divergence),
        ({"anchor": "likelihood", "anchor_weight": 0.3}, plus_starting_likelihood),
    ],
)
def test_the_expected_update_is_the_exact_gradient(trainer, monkeypatch, changes, goal):
    weights = trainer.trainable_weights
    with tf.GradientTape() as tape:
        log_p = exact_log_probs(trainer.policy)
        value = goal(log_p, trainer.start)
    exact = list(map(tf.convert_to_tensor, tape.gradient(value, weights)))

    # Every pair of candidates once, with a real update from each.
    candidates, translations = trainer.sample([TEXT] * 2500)
    rows = {first: row for row, (first, _) in enumerate(outputs_of(candidates))}
    monkeypatch.setattr(trainer, "settings", policy_config(**changes))
    before = [weight.numpy() for weight in weights]
    expected = [np.zeros_like(weight) for weight in before]
    for i, j in product(range(6), repeat=2):
        both = [rows[i], rows[j]]
        pair = {
            name: tf.gather(getattr(candidates, name), both)[None, :, 0]
            for name in ("tokens", "lengths", "log_probs")
        }
        one = candidates._make(each[:1] for each in candidates)._replace(**pair)
        drawn = one, translations[both, 0][None]
        monkeypatch.setattr(trainer, "sample", lambda _, drawn=drawn: drawn)
        trainer.train_step(([TEXT], ["any"]))
        for total, weight, old in zip(expected, weights, before, strict=True):
            total += np.exp(log_p[i] + log_p[j]) * (weight.numpy() - old)
            weight.assign(old)
    assert max(np.abs(gradient).max() for gradient in exact) > 1e-3
    for ours, theirs in zip(expected, exact, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-5)


def test_fit_raises_the_reward(trainer):
    before = expected_reward(exact_log_probs(trainer.policy), None)
    trainer.optimizer.learning_rate = 0.1
    batches = tf.data.Dataset.from_tensors(([TEXT] * 64, ["any"] * 64)).repeat(8)
    history = trainer.fit(batches, verbose=0, shuffle=False).history
    assert "reward" in history
    assert expected_reward(exact_log_probs(trainer.policy), None) > before + 0.01
