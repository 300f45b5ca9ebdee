"""Two ways to tell a Transformer where tokens stand."""

from typing import Any

import numpy as np
from keras import ops

from mtm_tf.layers.component import Component, serializable
from mtm_tf.layers.kernels import take
from mtm_tf.layers.tensors import Shape, Tensor


def sinusoids(positions: Tensor, width: int, fairseq: bool = False) -> Tensor:
    """Fixed position embeddings, `[N]` to `[N, width]`: all sines, then all cosines.

    fairseq counts positions from 2, and its last wavelength is the longest of the range.
    """
    exponents = np.linspace(0, 1, width // 2, endpoint=fairseq)
    frequencies = (10_000**-exponents).astype("float32")
    positions = positions + 2 if fairseq else positions
    angles = ops.cast(positions, "float32")[:, None] * frequencies
    return ops.concatenate([ops.sin(angles), ops.cos(angles)], axis=-1)


@serializable
class RelativePositions(Component):
    """T5's learned term of the attention scores, by the distance from query to key.

    Example:
        positions = keras.Input(batch_shape=(5,), dtype="int32")
        RelativePositions(heads=2)(positions, positions)  # [2, 5, 5]

    Args:
        heads: The number of attention heads.
        buckets: Near distances have a bucket each, and far ones share buckets that widen.
        distance: Distances beyond it share the last bucket.
        causal: Whether keys never follow their query.
    """

    def __init__(
        self,
        heads: int,
        buckets: int = 32,
        distance: int = 128,
        causal: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.heads, self.buckets = heads, buckets
        self._distance = distance
        offsets = np.arange(-distance, distance + 1)
        each_way = buckets if causal else buckets // 2
        near = each_way // 2
        apart = np.maximum(-offsets, 0) if causal else np.abs(offsets)
        growth = np.log(np.maximum(apart, near) / near) / np.log(distance / near)
        # The small term keeps a distance that lies exactly on a boundary from rounding down.
        far = np.minimum(near + (growth * (each_way - near) + 1e-9).astype(int), each_way - 1)
        ahead = 0 if causal else each_way * (offsets > 0)
        self._bucket_of_offset = (np.where(apart < near, apart, far) + ahead).astype("int32")

    def build(self, queries_shape: Shape, keys_shape: Shape) -> None:
        self.table = self.add_weight(
            (self.buckets, self.heads), "zeros", autocast=False, name="table"
        )

    def compute_output_shape(self, queries_shape: Shape, keys_shape: Shape) -> Shape:
        return self.heads, *queries_shape, *keys_shape

    def call(self, queries: Tensor, keys: Tensor) -> Tensor:
        """`[H, T, S]`, from the positions of the queries, `[T]`, and of the keys, `[S]`."""
        offsets = ops.clip(keys[None, :] - queries[:, None], -self._distance, self._distance)
        buckets = take(self._bucket_of_offset, offsets + self._distance)
        return ops.cast(ops.transpose(take(self.table, buckets), [2, 0, 1]), self.compute_dtype)
