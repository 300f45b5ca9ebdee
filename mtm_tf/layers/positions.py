"""Two ways to tell a Transformer where tokens stand."""

import numpy as np
from keras import ops

from mtm_tf.layers import Tensor
from mtm_tf.layers.basic import Layer
from mtm_tf.layers.kernels import take


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """Fixed position embeddings, `[N]` to `[N, width]`: all sines, then all cosines."""
    frequencies = (10_000 ** -(np.arange(0, width, 2) / width)).astype("float32")
    angles = ops.cast(positions, "float32")[:, None] * frequencies
    return ops.concatenate([ops.sin(angles), ops.cos(angles)], axis=-1)


class RelativePositions(Layer):
    """T5's learned term of the attention scores, by the distance from query to key.

    Near distances have a bucket each, and far ones share buckets that widen up to `distance`.
    """

    def __init__(self, heads: int, buckets: int, distance: int, causal: bool) -> None:
        super().__init__()
        self.table = self.add_weight(shape=(buckets, heads), initializer="zeros")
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

    def call(self, queries: Tensor, keys: Tensor) -> Tensor:
        """`[H, T, S]`, from the positions of the queries, `[T]`, and of the keys, `[S]`."""
        offsets = ops.clip(keys[None, :] - queries[:, None], -self._distance, self._distance)
        buckets = take(self._bucket_of_offset, offsets + self._distance)
        return ops.transpose(take(self.table, buckets), [2, 0, 1])
