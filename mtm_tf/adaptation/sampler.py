"""Drawing K translations of each source, on all of a worker's devices."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from mtm_tf.adaptation.candidates import Candidates, concatenate
from mtm_tf.training.distribution import on_every_replica, workers_of
from mtm_tf.translation.graph import TextGraph
from mtm_tf.translation.outputs import decoded

_TEXTS_AND_SEED = tf.TensorSpec([None], tf.string), tf.TensorSpec([2], tf.int32)


class Sampler:
    def __init__(self, policy: TextGraph, k: int, strategy: tf.distribute.Strategy) -> None:
        self._policy, self._replicas = policy, strategy.num_replicas_in_sync // workers_of(strategy)
        self._search = policy.card.search.replace(
            sample=True, n_best=k, temperature=1, top_k=None, top_p=1
        )
        self._on_replicas = on_every_replica(self._sample_own_texts, strategy, _TEXTS_AND_SEED)

    def __call__(self, texts: Sequence[str], seed: tf.Tensor) -> tuple[Candidates, np.ndarray]:
        """The candidates as tokens, and as `[texts, K]` strings."""
        drawn = self._on_replicas((tf.constant(texts, tf.string), seed))
        parts, translations = zip(*drawn, strict=True)
        joined = tf.nest.map_structure(lambda *each: concatenate(each, 0), *parts)
        tokens = concatenate([part.tokens for part in parts], 0, self._policy.subwords.end_id)
        return joined._replace(tokens=tokens), decoded(tf.concat(translations, 0))

    def _sample_own_texts(
        self, inputs: tuple[tf.Tensor, tf.Tensor]
    ) -> tuple[Candidates, tf.Tensor]:
        texts, seed = inputs
        replica = tf.cast(tf.distribute.get_replica_context().replica_id_in_sync_group, tf.int32)
        first = tf.size(texts) * (replica % self._replicas) // self._replicas
        last = tf.size(texts) * (replica % self._replicas + 1) // self._replicas
        own_seed = tf.random.fold_in(seed, replica, "philox")
        found = self._policy.search_texts(texts[first:last], own_seed, self._search)
        candidates = Candidates.of(found, self._policy)
        return candidates._replace(text=candidates.text + first), found.translations
