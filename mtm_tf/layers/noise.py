"""Randomness that keeps no state, so that a resumed run draws the same numbers."""

import keras
from keras import ops

from mtm_tf.layers import Tensor


class _FixedSeed(keras.random.SeedGenerator):
    """Carries a seed tensor into `keras.random`, which takes only Python integers or generators."""

    def __init__(self, seed: Tensor) -> None:
        self._seed = seed

    def next(self, ordered: bool = True) -> Tensor:
        return self._seed


def uniform(shape: tuple[Tensor, ...], seed: Tensor) -> Tensor:
    """Numbers in [0, 1) that depend only on `seed`, two integers."""
    return keras.random.uniform(shape, dtype="float32", seed=_FixedSeed(seed))


class Dropout:
    """The dropout of one forward pass. Without a seed it does nothing."""

    def __init__(self, rate: float = 0.0, seed: Tensor | None = None) -> None:
        self._rate = rate
        self._seed = seed

    def __call__(self, x: Tensor) -> Tensor:
        if self._seed is None or not self._rate:
            return x
        self._seed = self._seed + 1
        kept = uniform(ops.shape(x), self._seed) >= self._rate
        return x * (ops.cast(kept, x.dtype) * (1 / (1 - self._rate)))


NO_DROPOUT = Dropout()
