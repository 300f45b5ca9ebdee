"""K translations of each source, as the policy gradient samples, rescores and weighs them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import tensorflow as tf

from mtm_tf.objectives import Samples
from mtm_tf.training.losses import policy_log_probs
from mtm_tf.translation.graph import SearchResult, TextGraph

# Smaller weights are rounding errors, or too small to be worth a backward pass.
_NEGLIGIBLE = 1e-6


class Candidates(NamedTuple):
    """A row for each of G segments. A text's k-th candidate joins the k-th of each segment."""

    text: tf.Tensor  # [G]: the text that each segment is part of
    source: tf.Tensor  # [G, S]
    source_mask: tf.Tensor
    limits: tf.Tensor  # [G]: the most tokens that sampling allowed
    tokens: tf.Tensor  # [G, K, T], padded with the end token
    lengths: tf.Tensor  # [G, K], with the end token
    log_probs: tf.Tensor  # [G, K], as sampled
    weights: tf.Tensor  # [G, K]

    @classmethod
    def of(cls, found: SearchResult, graph: TextGraph) -> Self:
        tokens, lengths, log_probs = found.hypotheses
        real = tf.sequence_mask(lengths, tf.shape(tokens)[2])
        end_id = graph.subwords.end_id
        tokens = tf.where(real, tokens, end_id)[:, :, : tf.reduce_max(lengths)]
        return cls(
            tf.cast(found.layout.text_of_segment(), tf.int32),
            *graph.subwords.pad_source(found.source),
            found.limits,
            tf.pad(tokens, [[0, 0], [0, 0], [0, 1]], constant_values=end_id),
            lengths + 1,
            log_probs,
            tf.ones_like(log_probs),
        )

    @classmethod
    def weightless(cls) -> Self:
        """One segment that teaches nothing, so that a worker without any can join an update."""
        token, one = tf.zeros([1, 1], tf.int32), tf.ones([1, 1], tf.int32)
        nothing = tf.zeros([1, 1])
        return cls(token[0], token, one > 0, one[0], token[None], one, nothing, nothing)

    def as_samples(self, rewards: np.ndarray) -> Samples:
        """What an objective needs, from the rewards `[texts, K]`."""
        differing = self.by_text((~self.same()).astype("int32"), len(rewards))
        log_probs = self.by_text(self.log_probs, len(rewards))
        return Samples(rewards, log_probs, first_of_its_kind(differing == 0))

    def by_text(self, values: np.ndarray, texts: int) -> np.ndarray:
        """Adds up the values of each text's segments."""
        return tf.math.unsorted_segment_sum(values, self.text, texts).numpy()

    def same(self) -> np.ndarray:
        """`[G, K, K]`: which candidates are identical."""
        tokens = np.asarray(self.tokens)
        return (tokens[:, :, None] == tokens[:, None, :]).all(axis=3)

    def weighted(self, weights: np.ndarray) -> Self:
        """With the least work left to do: the first of identical candidates takes all their
        weight, and segments without any weight go."""
        same = self.same()
        merged = np.einsum("gjk,gk->gj", same, weights) * first_of_its_kind(same)
        merged = np.where(np.abs(merged) > _NEGLIGIBLE, merged, 0).astype("float32")
        if not merged.any():
            return self.weightless()
        rows = np.flatnonzero(merged.any(axis=1))
        return type(self)(*(tf.gather(each, rows) for each in self._replace(weights=merged)))

    def rescore(self, graph: TextGraph) -> tf.Tensor:
        """The log-probabilities, `[G, K]`, of the candidates with a weight. Others get 0."""
        # One is always taken, since a model cannot decode an empty batch.
        wanted = tf.tensor_scatter_nd_update(self.weights != 0, [[0, 0]], [True])
        places = tf.cast(tf.where(wanted), tf.int32)
        rows = places[:, 0]
        encoded = graph.model.encode(self.source, self.source_mask)
        mask = tf.sequence_mask(tf.gather_nd(self.lengths, places))
        log_probs = policy_log_probs(
            graph.model,
            tf.nest.map_structure(lambda tensor: tf.gather(tensor, rows), encoded),
            tf.gather_nd(self.tokens, places)[:, : tf.shape(mask)[1]],
            mask,
            tf.gather(self.limits, rows),
            graph.rules,
        )
        return tf.scatter_nd(places, log_probs, tf.shape(self.weights))


SPEC = Candidates(
    text=tf.TensorSpec([None], tf.int32),
    source=tf.TensorSpec([None, None], tf.int32),
    source_mask=tf.TensorSpec([None, None], tf.bool),
    limits=tf.TensorSpec([None], tf.int32),
    tokens=tf.TensorSpec([None, None, None], tf.int32),
    lengths=tf.TensorSpec([None, None], tf.int32),
    log_probs=tf.TensorSpec([None, None], tf.float32),
    weights=tf.TensorSpec([None, None], tf.float32),
)


def first_of_its_kind(same: np.ndarray) -> np.ndarray:
    return same.argmax(axis=2) == np.arange(same.shape[1])


def concatenate(parts: Sequence[tf.Tensor], axis: int, padding: int = 0) -> tf.Tensor:
    """Joins tensors whose last dimensions differ."""
    if parts[0].shape.rank - 1 > axis:
        width = max(part.shape[-1] for part in parts)
        others = [[0, 0]] * (parts[0].shape.rank - 1)
        value = tf.cast(padding, parts[0].dtype)
        parts = [
            tf.pad(p, [*others, [0, width - p.shape[-1]]], constant_values=value) for p in parts
        ]
    return tf.concat(parts, axis)
