"""Token embeddings, and the output layer that shares them."""

from typing import Any

import keras
from keras import ops

from mtm_tf.layers.component import Component, serializable
from mtm_tf.layers.kernels import take
from mtm_tf.layers.tensors import Shape, Tensor


@serializable
class Embedding(Component):
    """A vector for each token.

    Example:
        Embedding(vocabulary_size=100, width=8)(keras.Input((5,), dtype="int32"))

    Args:
        vocabulary_size: The number of tokens.
        width: The width of an embedding.
        scaled: Whether to multiply embeddings by the root of `width`.
    """

    def __init__(
        self, vocabulary_size: int, width: int, scaled: bool = True, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.vocabulary_size, self.width = vocabulary_size, width
        self.scale = width**0.5 if scaled else 1.0

    def build(self, input_shape: Shape) -> None:
        self.table = self._add_table("table")

    def call(self, tokens: Tensor) -> Tensor:
        return ops.cast(take(self.table, tokens), self.compute_dtype) * self.scale

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return *input_shape, self.width

    def _add_table(self, name: str) -> keras.Variable:
        shape = self.vocabulary_size, self.width
        initializer = keras.initializers.RandomNormal(0, self.width**-0.5, self.seed_for(name))
        # Only the rows that are looked up need casting.
        return self.add_weight(shape, initializer, autocast=False, name=name)


@serializable
class SharedEmbedding(Embedding):
    """One table for the source, the target and the output layer, which is `logits`.

    Example:
        SharedEmbedding(vocabulary_size=100, width=8)(keras.Input((5,), dtype="int32"))

    Args:
        vocabulary_size: The number of tokens.
        width: The width of an embedding.
        scaled: Whether to multiply embeddings by the root of `width`.
        tied: If false, the output layer has a table of its own.
    """

    def __init__(
        self,
        vocabulary_size: int,
        width: int,
        scaled: bool = True,
        tied: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocabulary_size, width, scaled, **kwargs)
        self.tied = tied

    def build(self, input_shape: Shape) -> None:
        super().build(input_shape)
        self.output_table = None if self.tied else self._add_table("output_table")
        self.bias = self.add_weight((self.vocabulary_size,), "zeros", autocast=False, name="bias")

    @property
    def outputs(self) -> keras.Variable:
        return self.table if self.tied else self.output_table

    def output_kernel(self) -> Tensor:
        """`[D, V]`. A search makes it once, since it costs more than a product of few rows."""
        return ops.transpose(self.cast(self.outputs), [1, 0])

    def logits(self, hidden: Tensor, kernel: Tensor | None = None) -> Tensor:
        """`[N, D]` to float32 `[N, V]`."""
        products = ops.matmul(hidden, self.output_kernel() if kernel is None else kernel)
        return ops.cast(ops.add(products, self.cast(self.bias)), "float32")

    def logit_above_mean(self, hidden: Tensor, tokens: Tensor) -> Tensor:
        """Each token's logit less the mean logit, `[N]`. Being linear, it needs no `[N, V]`."""
        direction = take(self.outputs, tokens) - ops.mean(self.outputs, axis=0)
        offset = take(self.bias, tokens) - ops.mean(self.bias)
        return ops.sum(ops.cast(hidden, "float32") * direction, axis=1) + offset
