"""Running keras-nlp's encoder layers with only the work that a classification head needs."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from mtm_tf.keras_internals import encoder_parts
from mtm_tf.layers.packing import Packing, packing_of
from mtm_tf.layers.tensors import Tensor


class FirstTokenEncoder(keras.layers.Layer):
    """The output, `[B, D]`, of post-norm `TransformerEncoder`s at each text's first token.

    Padding costs no matrix work, and the last layer has that token as its only query.
    """

    def __init__(self, blocks: Sequence[Any]) -> None:
        super().__init__()
        self.blocks = list(blocks)
        self.built = True

    def call(self, embeddings: Tensor, padding_mask: Tensor) -> Tensor:
        real = ops.cast(padding_mask, "bool")
        tokens, firsts = packing_of(real), packing_of(real[:, :1])
        x = tokens.pack(embeddings)  # [N, D]
        for block in self.blocks:
            is_last = block is self.blocks[-1]
            queries, asking = (tokens.unpack(x)[:, 0], firsts) if is_last else (x, tokens)
            attention, attention_norm, expand, contract, feed_forward_norm = encoder_parts(block)
            x = queries + self.attend(attention, queries, asking, x, tokens)
            x = each_token(attention_norm, x)
            x = each_token(feed_forward_norm, x + each_token(contract, each_token(expand, x)))
        return x

    def attend(
        self, attention: Any, queries: Tensor, asking: Packing, x: Tensor, tokens: Packing
    ) -> Tensor:
        """From the packed `queries` to all of the packed tokens, `x`."""
        real = ops.arange(tokens.length)[None, :] < tokens.lengths[:, None]
        mixed = ops.dot_product_attention(
            asking.unpack(each_token(attention.query_dense, queries)),
            tokens.unpack(each_token(attention.key_dense, x)),
            tokens.unpack(each_token(attention.value_dense, x)),
            mask=real[:, None, None, :],
        )
        return each_token(attention.output_dense, asking.pack(mixed))

    def compute_output_shape(self, embeddings_shape: tuple) -> tuple:
        return embeddings_shape[0], embeddings_shape[-1]

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor) -> None:
        return None


def each_token(layer: keras.layers.Layer, packed: Tensor) -> Tensor:
    """The layers were built for batches, and take the packed tokens as one long text."""
    return ops.squeeze(layer(ops.expand_dims(packed, 0)), 0)
