"""The policy-gradient training step of Tebbifakhr et al. (2019)."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import keras
import numpy as np
import tensorflow as tf

from mtm_tf.adaptation.anchor import Anchor
from mtm_tf.adaptation.candidates import Candidates
from mtm_tf.adaptation.sampler import Sampler
from mtm_tf.errors import ArgumentError, MtmError
from mtm_tf.layers.component import serializable
from mtm_tf.objectives import BUILT_IN, Objective, Samples, named, require_enough_samples, rloo
from mtm_tf.rewards.reward import Reward
from mtm_tf.training.cluster import this_worker
from mtm_tf.training.distribution import from_every_worker
from mtm_tf.training.loop import SIZE, Logs
from mtm_tf.training.trainer import Trainer
from mtm_tf.translation.translator import Translator


@serializable
class PolicyTrainer(Trainer):
    """Trains a translator, in place, to earn a reward.

    `fit` takes batches of `(sources, targets)`, or of sources alone. It logs the surrogate `loss`
    and the samples' `reward`, `best_reward`, `entropy`, `length` and share that is `distinct`.
    `evaluate` gives the `reward` of the translator's own search, and minus that as `loss`.

    Example:
        trainer = PolicyTrainer(translator, reward, objective=mo_reinforce, samples=5)
        trainer.compile(keras.optimizers.Adam(1e-4))
        trainer.fit(labelled_dataset("tweets.csv"), validation_data=labelled_dataset("dev.csv"))

    Args:
        translator: The policy. It trains on the devices of the scope that it was made in.
        reward: Any callable from lists of sources, translations and targets to their rewards. It
            runs as plain Python. A `.keras` file holds no code, so after loading one, set
            `reward` again, and `objective` too unless it is one of ours.
        objective: Any function from `Samples` to the candidates' weights, or the name of one.
        samples: K, the number of candidates for each source.
        temperature: Of the policy that is sampled and trained.
        anchor: `kl` for the divergence from `start`, or `likelihood` for that of its translations.
        anchor_weight: The anchor's share of the loss. With 0 there is none.
        start: The frozen translator to anchor to. By default, a copy of `translator` as it is now.
        accumulation: How many slices of a batch a device takes in turn, to save memory.
        seed: With the number of the step, it decides the samples.
    """

    def __init__(
        self,
        translator: Translator,
        reward: Reward | None,
        objective: Objective | str | None = rloo,
        samples: int = 5,
        *,
        temperature: float = 1.0,
        anchor: str = "kl",
        anchor_weight: float = 0.0,
        start: Translator | None = None,
        accumulation: int = 1,
        seed: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(translator.model, accumulation, seed=seed, **kwargs)
        if samples < 1 or temperature <= 0 or anchor_weight < 0:
            raise ArgumentError("samples, temperature and anchor_weight must be positive.")
        translator.graph.require_trainable()
        self.translator, self.reward = translator, reward
        self.objective = named(objective) if isinstance(objective, str) else objective
        if self.objective:
            require_enough_samples(self.objective, samples)
        self.policy = translator.graph.as_policy(temperature)
        self._sampler = Sampler(self.policy, samples, self.distribute_strategy)
        self._options = {
            "samples": samples,
            "temperature": temperature,
            "anchor": anchor,
            "anchor_weight": anchor_weight,
        }
        self.start: Translator | None = None
        self.anchor: Anchor | None = None
        if anchor_weight:
            self.start = start or _frozen_copy(translator)
            frozen = translator.graph.as_policy(temperature, self.start.model)
            self.anchor = Anchor(frozen, anchor, anchor_weight)
        self.built = True

    def train_step(self, data: Any) -> Logs:
        """Algorithm 1: sample, reward, weigh, update."""
        sources, targets = self._own_examples(data)
        candidates, translations = self.sample(sources)
        samples = candidates.as_samples(self._rewards(sources, translations, targets))
        weights = self._weights(samples)
        if self.anchor:
            candidates, weights = self.anchor.hold(sources, candidates, samples, weights)
        logs = self._statistics(samples, candidates)
        weighted = candidates.weighted(weights[candidates.text] / logs[SIZE])
        return super().call_step(self._descend, weighted) | logs

    def test_step(self, data: Any) -> Logs:
        sources, targets = self._own_examples(data)
        translations = np.array(self.translator.translate(sources), object)[:, None]
        rewards = self._rewards(sources, translations, targets)
        count, total = self._summed_over_workers([len(sources), rewards.sum()])
        return {"loss": -total / count, "reward": total / count, SIZE: count}

    def sample(self, sources: Sequence[str]) -> tuple[Candidates, np.ndarray]:
        """K candidates for each source, as tokens and as `[sources, K]` strings."""
        return self._sampler(sources, self.step_seed())

    def summed_loss(self, batch: Candidates, seed: tf.Tensor | None) -> tf.Tensor:
        return -tf.reduce_sum(batch.weights * batch.rescore(self.policy))

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        """The translator's translations."""
        return self.translator(inputs)

    def call_step(self, step: Callable, batch: Any) -> Logs:
        """A step is plain Python between two graphs, so a reward can raise its own errors."""
        return step(batch)

    def get_config(self) -> dict[str, Any]:
        ours = [name for name, function in BUILT_IN.items() if function is self.objective]
        return {
            **super().get_config(),
            **self._options,
            "translator": keras.saving.serialize_keras_object(self.translator),
            "start": keras.saving.serialize_keras_object(self.start),
            "objective": ours[0] if ours else None,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        restored: dict[str, Any] = {
            "translator": keras.saving.deserialize_keras_object(config["translator"]),
            "start": keras.saving.deserialize_keras_object(config["start"]),
            "reward": None,
            # Only one of ours, since a name such as module:function would run code.
            "objective": BUILT_IN.get(config["objective"]),
        }
        return cls(**config | restored)

    def _descend(self, weighted: Candidates) -> dict[str, tf.Tensor]:
        # The weights are divided by the number of sources already.
        return {"loss": self.update(weighted, size=1.0, workers_share_batch=False)}

    def _own_examples(self, data: Any) -> tuple[list[str], list[Any]]:
        """This worker's sources and targets, as Python's own values."""
        columns = data if isinstance(data, tuple) else (data,)
        sources, *targets = (
            [_plain(item) for item in np.asarray(each, object)] for each in columns
        )
        if len(targets) > 1 or not all(isinstance(source, str) for source in sources):
            raise ArgumentError("A PolicyTrainer takes batches of texts, or of (texts, targets).")
        own = (
            slice(this_worker().rank, None, this_worker().workers)
            if self.workers_share_batch
            else slice(None)
        )
        return sources[own], (targets[0] if targets else [None] * len(sources))[own]

    def _rewards(
        self, sources: list[str], translations: np.ndarray, targets: list[Any]
    ) -> np.ndarray:
        if self.reward is None:
            raise MtmError("A Keras file holds no reward. Set the trainer's reward first.")
        if not sources:
            return np.zeros(translations.shape)
        k = translations.shape[1]
        each_source, each_target = (
            [x for x in column for _ in range(k)] for column in (sources, targets)
        )
        rewards = self.reward(each_source, list(translations.flat), each_target)
        return _finite(rewards, (translations.size,), "The reward").reshape(-1, k)

    def _weights(self, samples: Samples) -> np.ndarray:
        if self.objective is None:
            raise MtmError(
                "A Keras file holds only our objectives. Set the trainer's objective first."
            )
        return _finite(self.objective(samples), samples.rewards.shape, "The objective")

    def _statistics(self, samples: Samples, candidates: Candidates) -> Logs:
        count, k = samples.rewards.shape
        sources, reward, best, log_prob, tokens, distinct = self._summed_over_workers(
            [
                count,
                samples.rewards.sum(),
                samples.rewards.max(axis=1).sum(),
                samples.log_probs.sum(),
                np.sum(candidates.lengths[:, :k]),
                samples.is_first.sum(),
            ]
        )
        return {
            "reward": reward / (sources * k),
            "best_reward": best / sources,
            "entropy": -log_prob / max(tokens, 1),
            "length": tokens / (sources * k),
            "distinct": distinct / (sources * k),
            SIZE: sources,
        }

    def _summed_over_workers(self, values: list[float]) -> list[float]:
        return from_every_worker(values, self.distribute_strategy).sum(axis=0).tolist()


def _frozen_copy(translator: Translator) -> Translator:
    copy = Translator.from_source(translator.snapshot())
    copy.trainable = False
    return copy


def _plain(item: Any) -> Any:
    item = item.item() if isinstance(item, np.generic) else item
    return item.decode(errors="replace") if isinstance(item, bytes) else item


def _finite(values: Any, shape: tuple[int, ...], origin: str) -> np.ndarray:
    try:
        numbers = np.asarray(values, float)
    except TypeError, ValueError:
        numbers = np.array(np.nan)
    if numbers.shape != shape or not np.isfinite(numbers).all():
        raise MtmError(f"{origin} must give one finite number for each candidate.")
    return numbers
