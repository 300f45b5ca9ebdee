"""The policy-gradient training step of Tebbifakhr et al. (2019)."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from mtm_tf import objectives
from mtm_tf.adaptation.candidates import SPEC, Candidates, concatenate, first_of_its_kind
from mtm_tf.config.adaptation import PolicyConfig
from mtm_tf.training.distribution import distributed, on_every_replica
from mtm_tf.training.trainer import Trainer
from mtm_tf.translation.translator import Translator

_TEXTS = tf.TensorSpec([None], tf.string)


class PolicyTrainer(Trainer):
    """Trains `translator` on batches of `(texts, labels)`. `start` is a frozen copy to anchor to.

    A step is two graphs, which sample and update on every replica. Between them the reward runs
    as plain Python, so it can be any function and can raise its own errors.
    """

    def __init__(
        self,
        translator: Translator,
        reward: Callable[[Sequence[str], Sequence[str]], np.ndarray],
        config: PolicyConfig,
        start: Translator,
        seed: int = 0,
    ) -> None:
        super().__init__(translator.model, config.accumulation, seed)
        self.policy = translator.as_policy(config.temperature)
        self.start = start.as_policy(config.temperature)
        self.reward, self.settings = reward, config

    def compile(self, optimizer: keras.optimizers.Optimizer | str = "adam", **options: Any) -> None:
        super().compile(optimizer, **{**options, "run_eagerly": True})

    def train_step(self, batch: tuple[Sequence[str], Sequence[str]]) -> dict[str, float]:
        texts, labels = ([_text(item) for item in column] for column in batch)
        candidates, translations = self.sample(texts)
        count, k = translations.shape
        rewards = self.reward(list(translations.flat), np.repeat(labels, k).tolist())
        differing = candidates.by_text((~candidates.same()).astype("int32"), count)
        samples = objectives.Samples(
            rewards.reshape(count, k),
            candidates.by_text(candidates.log_probs, count),
            first_of_its_kind(differing == 0),
        )
        weights = objectives.objective(self.settings.objective, self.settings.alpha)(samples)
        tokens = max(np.sum(candidates.lengths), 1)
        logs = {
            "reward": samples.rewards.mean(),
            "best_reward": samples.rewards.max(axis=1).mean(),
            "entropy": -samples.log_probs.sum() / tokens,
            "length": tokens / (count * k),
            "distinct": samples.is_first.mean(),
        }
        if not len(candidates.text):
            # Nothing but links and symbols, which never reach the model.
            return {"loss": 0.0, **logs}
        if strength := self.settings.anchor_weight:
            if self.settings.anchor == "kl":
                starting = candidates.by_text(self._starting_log_probs(candidates), count)
                weights = weights + strength * objectives.kl_anchor(samples, starting)
            else:
                candidates = self._with_starting_translations(candidates, texts)
                weights = np.pad(weights, [[0, 0], [0, 1]], constant_values=strength)
        weighted = candidates.weighted(weights[candidates.text] / count)
        return {**self._learn(weighted), **logs}

    def share_of_loss(self, part: Candidates, batch: Candidates, seed: tf.Tensor) -> tf.Tensor:
        return -tf.reduce_sum(part.weights * part.rescore(self.policy))

    def sample(self, texts: Sequence[str]) -> tuple[Candidates, np.ndarray]:
        """K candidates for each text, as tokens and as `[texts, K]` strings."""
        parts, translations = zip(*self._sample(tf.constant(texts)), strict=True)
        end_id = self.policy.subwords.end_id
        joined = tf.nest.map_structure(lambda *each: concatenate(each, 0), *parts)
        joined = joined._replace(tokens=concatenate([part.tokens for part in parts], 0, end_id))
        return joined, np.vectorize(_text, [object])(np.concatenate(translations))

    def kl_from_start(self, texts: Sequence[str]) -> float:
        """An estimate of the KL divergence from the starting model, in nats a text."""
        candidates, translations = self.sample(texts)
        if not len(candidates.text):
            return 0.0
        ratios = candidates.log_probs - self._starting_log_probs(candidates)
        return float(np.sum(ratios)) / translations.size

    @cached_property
    def _learn(self) -> Callable[[Candidates], dict[str, tf.Tensor]]:
        return distributed(self.update, self.distribute_strategy, SPEC)

    @cached_property
    def _sample(self) -> Callable[[tf.Tensor], Sequence[tuple[Candidates, tf.Tensor]]]:
        strategy = self.distribute_strategy
        search = self.policy.card.search.replace(
            sample=True, n_best=self.settings.k, temperature=1, top_k=None, top_p=1
        )

        def sample_own_texts(texts: tf.Tensor) -> tuple[Candidates, tf.Tensor]:
            replica = tf.cast(
                tf.distribute.get_replica_context().replica_id_in_sync_group, tf.int32
            )
            first, last = (
                tf.size(texts) * (replica + i) // strategy.num_replicas_in_sync for i in (0, 1)
            )
            found = self.policy.search_texts(texts[first:last], self.step_seed(replica), search)
            candidates = Candidates.of(found, self.policy)
            return candidates._replace(text=candidates.text + first), found.translations

        return on_every_replica(sample_own_texts, strategy, _TEXTS)

    @cached_property
    def _starting_log_probs(self) -> Callable[[Candidates], tf.Tensor]:
        return tf.function(
            lambda candidates: candidates.rescore(self.start),
            input_signature=[SPEC],
            autograph=False,
        )

    @cached_property
    def _starting_translations(self) -> Callable[[tf.Tensor], Candidates]:
        start = self.start
        greedy = start.card.search.greedy()
        return tf.function(
            lambda texts: Candidates.of(start.search_texts(texts, [0, 0], greedy), start),
            input_signature=[_TEXTS],
            autograph=False,
        )

    def _with_starting_translations(self, sampled: Candidates, texts: list[str]) -> Candidates:
        """Adds the starting model's own translation of each text, as one more candidate."""
        own = self._starting_translations(tf.constant(texts))
        return sampled._replace(
            tokens=concatenate([sampled.tokens, own.tokens], 1, self.policy.subwords.end_id),
            lengths=tf.concat([sampled.lengths, own.lengths], 1),
            log_probs=tf.concat([sampled.log_probs, own.log_probs], 1),
        )


def _text(item: Any) -> str:
    """`fit` hands over tensors of bytes."""
    item = item.numpy() if tf.is_tensor(item) else item
    return item.decode() if isinstance(item, bytes) else str(item)
