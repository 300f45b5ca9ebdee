"""The batches of each epoch, from whatever `fit` and `evaluate` are given."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import tensorflow as tf

from mtm_tf.data.batches import untuned
from mtm_tf.errors import ArgumentError
from mtm_tf.training.distribution import from_every_worker

_KERAS_BATCH_SIZE = 32


class Batches:
    """Each pass over it is an epoch. With `steps`, an epoch goes on where the last one ended."""

    def __init__(self, data: Iterable, steps: int | None, strategy: tf.distribute.Strategy) -> None:
        self._data, self._steps, self._strategy = data, steps, strategy
        self._endless = self._cycle()
        self.count, self.shared_by_workers = steps, False
        if isinstance(data, tf.data.Dataset):
            cardinality = int(data.cardinality())
            if cardinality == tf.data.INFINITE_CARDINALITY and not steps:
                raise ArgumentError("The dataset is endless. Say how many steps make an epoch.")
            self.count = steps or (cardinality if cardinality >= 0 else None)
            # TensorFlow's own way to say that each worker has made its own share.
            sharding = data.options().experimental_distribute.auto_shard_policy
            self.shared_by_workers = sharding != tf.data.experimental.AutoShardPolicy.OFF

    def __iter__(self) -> Iterator[Any]:
        return islice(self._endless, self._steps) if self._steps else self._one_pass()

    def _cycle(self) -> Iterator[Any]:
        while True:
            yield from self._one_pass()

    def _one_pass(self) -> Iterator[Any]:
        batches, count = iter(self._data), 0
        # All workers stop with the first to run out, or the others would wait for it for ever.
        while from_every_worker([(batch := next(batches, None)) is not None], self._strategy).all():
            yield as_tensors(batch)
            count += 1
        if not count:
            raise ArgumentError("The data has no batches. A generator can be read only once.")


def as_batches(x: Any, y: Any, batch_size: int | None, shuffle_seed: int | None = None) -> Iterable:
    """Batches texts with their targets. What is in batches already stays as it is."""
    if isinstance(x, str | tf.distribute.DistributedDataset):
        raise ArgumentError("Give a tf.data.Dataset of batches, or lists of texts and targets.")
    if y is None and isinstance(x, list) and x and _is_pair_of_one_text(x[0]):
        x, y = map(list, zip(*x, strict=True))
    if not _is_column(x):
        if y is not None or batch_size:
            raise ArgumentError("y and batch_size go with a list of texts, not with batches.")
        return x
    if y is not None and len(x) != len(y):
        raise ArgumentError(f"There are {len(x)} texts and {len(y)} targets.")
    rows = tf.data.Dataset.from_tensor_slices(as_tensors(x if y is None else (x, y)))
    if shuffle_seed is not None:
        rows = rows.shuffle(len(x), shuffle_seed)
    return untuned(rows.batch(batch_size or _KERAS_BATCH_SIZE))


def as_tensors(batch: Any) -> Any:
    """A column, or a tuple of columns, as tensors."""
    if _is_column(batch):
        tensors = tf.convert_to_tensor(batch)
        columns = [tensors]
    elif isinstance(batch, tuple | list):
        columns = list(map(tf.convert_to_tensor, batch))
        tensors = getattr(batch, "_make", tuple)(columns)
    else:
        raise ArgumentError(f"A batch must be a tuple of columns, not a {type(batch).__name__}.")
    sizes = {column.shape[0] if column.shape.rank else 0 for column in columns}
    if len(sizes) != 1 or 0 in sizes:
        raise ArgumentError("A batch needs columns of equal length. Was the dataset batched?")
    return tensors


def _is_column(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and isinstance(value[0], str | bytes)
    return tf.is_tensor(value) or isinstance(value, np.ndarray) or hasattr(value, "to_numpy")


def _is_pair_of_one_text(row: Any) -> bool:
    return isinstance(row, tuple) and len(row) == 2 and isinstance(row[0], str)
