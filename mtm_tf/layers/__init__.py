"""The parts of a translation model, as Keras layers that work in any model.

Each takes `seed`, which decides its first weights, and Keras's `name`, `dtype` and `trainable`.
`call` takes padded batches. Our networks use the further methods, which skip padding and decode
step by step.
"""

from mtm_tf.layers.additive_attention import AdditiveAttention, AttentionHistory
from mtm_tf.layers.attention import MultiHeadAttention
from mtm_tf.layers.basic import FeedForward, LayerNorm, Linear
from mtm_tf.layers.blocks import DecoderBlock, EncoderBlock
from mtm_tf.layers.cells import GRUCell, LSTMCell
from mtm_tf.layers.conditional_decoder import ConditionalDecoder
from mtm_tf.layers.embedding import Embedding, SharedEmbedding
from mtm_tf.layers.positions import RelativePositions

__all__ = [
    "AdditiveAttention",
    "AttentionHistory",
    "ConditionalDecoder",
    "DecoderBlock",
    "Embedding",
    "EncoderBlock",
    "FeedForward",
    "GRUCell",
    "LSTMCell",
    "LayerNorm",
    "Linear",
    "MultiHeadAttention",
    "RelativePositions",
    "SharedEmbedding",
]
