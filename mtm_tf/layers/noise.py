"""Randomness that keeps no state, so that a resumed run draws the same numbers."""

from typing import Self

import keras
from keras import ops

from mtm_tf.keras_internals import FixedSeed
from mtm_tf.layers.tensors import Tensor


def uniform(shape: tuple[Tensor, ...], seed: Tensor) -> Tensor:
    """Numbers in [0, 1) that depend only on `seed`, two integers."""
    return keras.random.uniform(shape, dtype="float32", seed=FixedSeed(seed))


def dropout_seeds(rate: float, seed: int | None) -> keras.random.SeedGenerator | None:
    """What `Dropout.drawn` needs, for a layer that someone else's model calls in training."""
    return keras.random.SeedGenerator(seed) if rate else None


class Dropout:
    """The dropout of one forward pass. Without a seed it does nothing."""

    def __init__(self, rate: float = 0.0, seed: Tensor | None = None) -> None:
        self._rate = rate
        self._seed = seed

    @classmethod
    def drawn(cls, rate: float, seeds: keras.random.SeedGenerator | None, training: bool) -> Self:
        return cls(rate, seeds.next() if seeds and training else None)

    def __call__(self, x: Tensor) -> Tensor:
        if self._seed is None or not self._rate:
            return x
        self._seed = self._seed + 1
        kept = uniform(ops.shape(x), self._seed) >= self._rate
        return x * (ops.cast(kept, x.dtype) * (1 / (1 - self._rate)))


NO_DROPOUT = Dropout()
