"""Every use of what Keras and KerasHub do not promise. Each has a test that fails when it goes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import keras


class FixedSeed(keras.random.SeedGenerator):
    """Carries a seed tensor into `keras.random`, which takes only Python integers or generators."""

    def __init__(self, seed: Any) -> None:
        self._seed = seed

    def next(self, ordered: bool = True) -> Any:
        return self._seed


class TakesSummedGradients(keras.optimizers.Optimizer):
    """An optimizer that leaves the sum over replicas to its caller."""

    def _all_reduce_sum_gradients(self, gradients_and_weights: Any) -> Any:
        return gradients_and_weights


def slot_index(optimizer: keras.optimizers.Optimizer, weight: Any) -> int:
    """Where an optimizer's own variables for `weight` stand in its lists."""
    return optimizer._get_variable_index(weight)


def has_decay_exclusions(optimizer: keras.optimizers.Optimizer) -> bool:
    """Whether `exclude_from_weight_decay` was called, which the optimizer's config leaves out."""
    return hasattr(optimizer, "_exclude_from_weight_decay")


def take_restored_epoch(model: keras.Model) -> int | None:
    """The epoch that `BackupAndRestore` wants this `fit`, and no later one, to begin with."""
    epoch, model._initial_epoch = model._initial_epoch, None
    return epoch


class EncoderParts(NamedTuple):
    attention: keras.layers.MultiHeadAttention
    attention_norm: keras.layers.Layer
    expand: keras.layers.Dense
    contract: keras.layers.Dense
    feed_forward_norm: keras.layers.Layer


def encoder_parts(block: keras.layers.Layer) -> EncoderParts:
    """The sublayers of KerasHub's `TransformerEncoder`."""
    return EncoderParts(
        block._self_attention_layer,
        block._self_attention_layer_norm,
        block._feedforward_intermediate_dense,
        block._feedforward_output_dense,
        block._feedforward_layer_norm,
    )


def disentangled_projections(attention: keras.layers.Layer) -> Sequence[keras.layers.Layer]:
    """The query, key, value and output layers of KerasHub's attention for DeBERTa."""
    names = "query", "key", "value", "output"
    return [getattr(attention, f"_{name}_dense") for name in names]


@contextmanager
def accepting_weights(layer: keras.layers.Layer) -> Iterator[None]:
    """Lets a built layer add weights, as Keras's own `enable_lora` does."""
    was_locked = layer._tracker.locked
    layer._tracker.unlock()
    try:
        yield
    finally:
        if was_locked:
            layer._tracker.lock()


def all_layers(model: keras.layers.Layer) -> Sequence[keras.layers.Layer]:
    """The model and every layer in it, at any depth."""
    return model._flatten_layers()


def forget_words(layer: keras.layers.Layer) -> None:
    """Empties the cache in which KerasHub's byte-pair tokenizer keeps each word that it read."""
    if (cache := getattr(layer, "cache", None)) is not None and hasattr(cache, "id2value"):
        cache.id2value.remove(cache.id2value.export()[0])
        # The tokenizer relies on finding these there.
        if special := layer.unsplittable_tokens:
            cache.insert(special, special)
