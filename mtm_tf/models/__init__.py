"""Translation models. Shapes in comments are named in `mtm_tf.layers`."""

from mtm_tf.config.schema import ModelConfig, TransformerConfig
from mtm_tf.models.recurrent import Recurrent
from mtm_tf.models.seq2seq import Seq2Seq
from mtm_tf.models.transformer import Transformer


def build_model(config: ModelConfig, vocabulary_size: int) -> Seq2Seq:
    """A model with fresh weights, in Keras's current precision."""
    if isinstance(config, TransformerConfig):
        return Transformer(config, vocabulary_size)
    return Recurrent(config, vocabulary_size)
