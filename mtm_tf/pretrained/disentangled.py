"""DeBERTa's attention (He et al. 2021), on the weights of keras-nlp's backbone.

keras-nlp projects all 512 relative positions again for each text. A batch needs only those that
its length allows, and needs them once.
"""

from typing import Any

import numpy as np
from keras import ops

from mtm_tf.keras_internals import disentangled_projections
from mtm_tf.layers.kernels import take
from mtm_tf.layers.masks import attention_weights, mask_bias
from mtm_tf.layers.packing import Packing
from mtm_tf.layers.tensors import Tensor
from mtm_tf.pretrained.first_token import FirstTokenEncoder, each_token

# Content to content, content to position, and position to content.
_TERMS = 3


class DisentangledEncoder(FirstTokenEncoder):
    def __init__(self, backbone: Any) -> None:
        super().__init__(backbone.transformer_layers)
        self.positions = backbone.relative_embeddings
        self._longest = backbone.max_sequence_length
        self._rows = _rows_of_offsets(self._longest, backbone.bucket_size)

    def attend(
        self, attention: Any, queries: Tensor, asking: Packing, x: Tensor, tokens: Packing
    ) -> Tensor:
        query, key, value, output = disentangled_projections(attention)
        q = asking.unpack(each_token(query, queries))  # [B, T, H, D / H]
        k, v = (tokens.unpack(each_token(layer, x)) for layer in (key, value))  # [B, S, H, D / H]

        # A row for each offset of a query from a key, from 1 - S to S - 1.
        length = tokens.length
        offsets = ops.arange(1 - length, length)
        table = take(self.positions.rel_embeddings, take(self._rows, offsets + self._longest))
        table = each_token(self.positions.layer_norm, table)
        at_query, at_key = ops.arange(asking.length)[:, None], ops.arange(length)[None, :]
        row = at_query - at_key + length - 1  # [T, S]

        def with_positions(content: Tensor, projection: Any, place: Tensor) -> Tensor:
            products = ops.einsum("bnhd,rhd->nrbh", content, each_token(projection, table))
            flat = ops.reshape(products, [-1, tokens.sentences, q.shape[2]])
            return ops.transpose(take(flat, place * (2 * length - 1) + row), [2, 3, 0, 1])

        scores = ops.einsum("bthd,bshd->bhts", q, k)
        scores += with_positions(q, key, at_query) + with_positions(k, query, at_key)
        bias = mask_bias(at_key < tokens.lengths[:, None])[:, None, None, :]
        weights = attention_weights(scores * (_TERMS * q.shape[3]) ** -0.5, bias)
        mixed = asking.pack(ops.einsum("bhts,bshd->bthd", weights, v))
        return each_token(output, ops.reshape(mixed, [-1, x.shape[1]]))


def _rows_of_offsets(longest: int, buckets: int) -> np.ndarray:
    """From -`longest` on. Near offsets have a row each, and far ones share rows that widen."""
    offsets, near = np.arange(-longest, longest), buckets // 2
    growth = np.log(np.maximum(np.abs(offsets), near) / near) / np.log((longest - 1) / near)
    far = np.sign(offsets) * (near + np.ceil(growth * (near - 1)))
    bucket = np.where(np.abs(offsets) <= near, offsets, far)
    return np.clip(bucket + buckets, 0, 2 * buckets - 1).astype("int32")
