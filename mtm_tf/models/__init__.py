"""Translation networks. Shapes in comments are named in layers/tensors.py."""

from typing import Any

from mtm_tf.config.schema import ModelConfig, TransformerConfig
from mtm_tf.models.recurrent import Recurrent
from mtm_tf.models.seq2seq import Seq2Seq
from mtm_tf.models.transformer import Transformer

__all__ = ["Recurrent", "Transformer"]


def build_model(config: ModelConfig, vocabulary_size: int, **kwargs: Any) -> Seq2Seq:
    """A network with fresh weights. `kwargs` are such as `seed` and `dtype`."""
    if isinstance(config, TransformerConfig):
        return Transformer(config, vocabulary_size, **kwargs)
    return Recurrent(config, vocabulary_size, **kwargs)
