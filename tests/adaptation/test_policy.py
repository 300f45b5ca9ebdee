"""A policy with six possible outputs, so that every expectation can be enumerated."""

from dataclasses import replace
from functools import partial
from itertools import product

import keras
import numpy as np
import pytest
import tensorflow as tf

import mtm_tf
from mtm_tf import MtmError
from mtm_tf.adaptation.anchor import Anchor
from mtm_tf.adaptation.policy import PolicyTrainer
from mtm_tf.models import build_model
from mtm_tf.objectives import named
from mtm_tf.storage.card import ModelCard
from tests.tiny import MODELS

TEXT, WORDS, ALPHA, TEMPERATURE = "Mahaia dago", (300, 301), 0.7, 1.25
OUTPUTS = [*product(WORDS), *product(WORDS, repeat=2)]
REWARDS = np.array([0.1, 0.9, 0.4, 0.0, 1.0, 0.6], "float32")


def two_word_translator(architecture, subwords, seed):
    card = ModelCard(source_lang="eu", target_lang="es", model=MODELS[architecture])
    card = card.replace(search={"max_length_ratio": 0.01})
    translator = mtm_tf.Translator(
        build_model(card.model, subwords.size, seed=seed), subwords, card
    )
    allowed = np.isin(np.arange(subwords.size), [*WORDS, subwords.end_id])
    translator.graph.rules = replace(
        translator.graph.rules, banned=~allowed, blank=np.zeros_like(allowed)
    )
    return translator


def exact_log_probs(translator):
    """Of each output, from the model's plain teacher-forced call."""
    subwords = translator.subwords
    source, mask = subwords.pad_source(subwords.encode(tf.constant([TEXT] * 2)))
    previous = tf.constant([[subwords.start_id, word] for word in WORDS])
    scores = tf.gather(
        translator.model((source, mask, previous)), [*WORDS, subwords.end_id], axis=2
    )
    scores /= TEMPERATURE
    first, second = tf.nn.log_softmax(scores[0, 0, :2]), tf.nn.log_softmax(scores[:, 1])
    # After two words the end is forced.
    return tf.concat([first + second[:, 2], tf.reshape(first[:, None] + second[:, :2], [-1])], 0)


@pytest.fixture(scope="module", params=["transformer", "gru", "lstm"])
def trainer(request, subwords):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mtm_tf.search.batch._EXTRA_TOKENS", 2)
        translator, start = (two_word_translator(request.param, subwords, s) for s in (0, 1))
        texts = subwords.decode(tf.ragged.constant(OUTPUTS)).numpy()
        table = dict(zip(map(bytes.decode, texts), REWARDS, strict=True))

        def reward(sources, translations, labels):
            return np.array([table[text] for text in translations])

        trainer = PolicyTrainer(translator, reward, samples=2, temperature=TEMPERATURE)
        trainer.starting_policy = start.graph.as_policy(TEMPERATURE)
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
        value = goal(log_p, trainer.starting_policy)
    exact = list(map(tf.convert_to_tensor, tape.gradient(value, weights)))

    # Every pair of candidates once, with a real update from each.
    candidates, translations = trainer.sample([TEXT] * 2500)
    rows = {first: row for row, (first, _) in enumerate(outputs_of(candidates))}
    monkeypatch.setattr(trainer, "objective", named(changes.get("objective", "rloo"), ALPHA))
    if "anchor" in changes:
        anchor = Anchor(trainer.starting_policy, changes["anchor"], changes["anchor_weight"])
        monkeypatch.setattr(trainer, "anchor", anchor)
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


def test_fit_raises_the_reward_and_logs_the_epoch_s_mean(trainer, monkeypatch):
    before, given = expected_reward(exact_log_probs(trainer.policy), None), []

    def reward(*arguments, usual=trainer.reward):
        given.append(usual(*arguments))
        return given[-1]

    monkeypatch.setattr(trainer, "reward", reward)
    trainer.optimizer.learning_rate = 0.1
    # The last batch is shorter, and counts for less.
    batches = tf.data.Dataset.from_tensor_slices([TEXT] * 460).batch(64)
    logs = trainer.fit(batches, validation_data=([TEXT], ["any"]), verbose=0).history
    *trained, validated = given
    assert logs["reward"] == pytest.approx([np.concatenate(trained).mean()])
    assert logs["val_reward"] == pytest.approx(validated) == [-logs["val_loss"][0]]
    assert expected_reward(exact_log_probs(trainer.policy), None) > before + 0.01


def test_a_reward_gets_each_translation_s_own_source_and_target(trainer, monkeypatch):
    seen = []
    monkeypatch.setattr(trainer, "reward", lambda *columns: seen.extend(columns) or [1] * 4)
    trainer.train_on_batch([TEXT, "@ane"], [7, 8])
    sources, translations, targets = seen
    assert (sources, translations[2:], targets) == (
        [TEXT] * 2 + ["@ane"] * 2,
        ["@ane"] * 2,
        [7, 7, 8, 8],
    )
    # No segment of this batch reaches the model.
    assert trainer.train_on_batch(["@ane", "@jon"], return_dict=True)["loss"] == 0


@pytest.mark.parametrize("part", ["reward", "objective"])
@pytest.mark.parametrize("answer", [None, [1.0], [np.nan] * 2, ["a", "b"]])
def test_a_bad_reward_or_objective_is_named_before_any_update(trainer, monkeypatch, part, answer):
    monkeypatch.setattr(trainer, part, lambda *_: answer)
    steps = int(trainer.optimizer.iterations)
    with pytest.raises(MtmError, match=f"The {part} must give"):
        trainer.train_on_batch([TEXT])
    assert int(trainer.optimizer.iterations) == steps
