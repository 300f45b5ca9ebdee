"""Holding a policy near the model that it started from.

An anchor only changes the candidates' weights, so the update stays a weighted likelihood.
"""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from mtm_tf.adaptation.candidates import SPEC, Candidates, concatenate
from mtm_tf.errors import ArgumentError
from mtm_tf.objectives import Samples, reinforce, rloo
from mtm_tf.translation.graph import TextGraph


class Anchor:
    """`kind` is `kl`, or `likelihood` for that of the starting model's greedy translations."""

    def __init__(self, start: TextGraph, kind: str = "kl", strength: float = 0.0) -> None:
        if kind not in ("kl", "likelihood"):
            raise ArgumentError("anchor must be kl or likelihood.")
        self._start, self._kind, self._strength = start, kind, strength
        self._rescore = tf.function(
            lambda candidates: candidates.rescore(start), input_signature=[SPEC], autograph=False
        )
        self._translate = tf.function(
            self._greedy, input_signature=[tf.TensorSpec([None], tf.string)], autograph=False
        )

    def hold(
        self, sources: Sequence[str], candidates: Candidates, samples: Samples, weights: np.ndarray
    ) -> tuple[Candidates, np.ndarray]:
        if not len(candidates.text):
            return candidates, weights
        if self._kind == "likelihood":
            with_own = self._with_starting_translations(candidates, sources)
            return with_own, np.pad(weights, [[0, 0], [0, 1]], constant_values=self._strength)
        # The policy gradient of this reward descends the KL divergence, without bias.
        closeness = samples._replace(rewards=-self.log_ratios(candidates, len(sources)))
        estimator = rloo if weights.shape[1] > 1 else reinforce
        return candidates, weights + self._strength * estimator(closeness)

    def log_ratios(self, candidates: Candidates, texts: int) -> np.ndarray:
        """`[texts, K]`. Their mean estimates the KL divergence from the start, in nats a text."""
        starting = self._rescore(candidates) if len(candidates.text) else candidates.log_probs
        return candidates.by_text(candidates.log_probs - starting, texts)

    def _greedy(self, texts: tf.Tensor) -> Candidates:
        found = self._start.search_texts(texts, [0, 0], self._start.card.search.greedy())
        return Candidates.of(found, self._start)

    def _with_starting_translations(self, sampled: Candidates, texts: Sequence[str]) -> Candidates:
        own = self._translate(tf.constant(texts))
        return sampled._replace(
            tokens=concatenate([sampled.tokens, own.tokens], 1, self._start.subwords.end_id),
            lengths=tf.concat([sampled.lengths, own.lengths], 1),
            log_probs=tf.concat([sampled.log_probs, own.log_probs], 1),
        )
