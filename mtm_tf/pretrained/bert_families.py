"""The BERT-family models that can be classifiers, and transformers' names for their parts."""

from dataclasses import dataclass, replace

import keras
import keras_nlp

# keras-nlp's names for the parts of a backbone, and transformers'.
EMBEDDINGS = {
    "token_embedding": "embeddings.word_embeddings",
    "position_embedding": "embeddings.position_embeddings",
    "segment_embedding": "embeddings.token_type_embeddings",
    "embeddings_layer_norm": "embeddings.LayerNorm",
    "pooled_dense": "pooler.dense",
}
_BERT_LAYER = {
    "query": "encoder.layer.{}.attention.self.query",
    "key": "encoder.layer.{}.attention.self.key",
    "value": "encoder.layer.{}.attention.self.value",
    "attention_output": "encoder.layer.{}.attention.output.dense",
    "self_attention_layer_norm": "encoder.layer.{}.attention.output.LayerNorm",
    "feedforward_intermediate_dense": "encoder.layer.{}.intermediate.dense",
    "feedforward_output_dense": "encoder.layer.{}.output.dense",
    "feedforward_layer_norm": "encoder.layer.{}.output.LayerNorm",
}
_DISTILBERT_LAYER = {
    "query": "transformer.layer.{}.attention.q_lin",
    "key": "transformer.layer.{}.attention.k_lin",
    "value": "transformer.layer.{}.attention.v_lin",
    "attention_output": "transformer.layer.{}.attention.out_lin",
    "self_attention_layer_norm": "transformer.layer.{}.sa_layer_norm",
    "feedforward_intermediate_dense": "transformer.layer.{}.ffn.lin1",
    "feedforward_output_dense": "transformer.layer.{}.ffn.lin2",
    "feedforward_layer_norm": "transformer.layer.{}.output_layer_norm",
}
SIZES = "num_layers", "num_heads", "hidden_dim", "intermediate_dim"
_BERT_SIZES = "num_hidden_layers", "num_attention_heads", "hidden_size", "intermediate_size"


@dataclass(frozen=True)
class Family:
    backbone: type[keras.Model]
    title: str  # begins transformers' class names
    prefix: str  # of the backbone's weights
    sizes: tuple[str, ...]  # its config's keys for `SIZES`
    layer: dict[str, str]
    head: dict[str, str | None]  # linear modules and their activations


_ROBERTA = Family(
    keras_nlp.models.RobertaBackbone,
    "Roberta",
    "roberta",
    _BERT_SIZES,
    _BERT_LAYER,
    {"classifier.dense": "tanh", "classifier.out_proj": None},
)
FAMILIES = {
    "bert": Family(
        keras_nlp.models.BertBackbone,
        "Bert",
        "bert",
        _BERT_SIZES,
        _BERT_LAYER,
        {"classifier": None},
    ),
    "distilbert": Family(
        keras_nlp.models.DistilBertBackbone,
        "DistilBert",
        "distilbert",
        ("n_layers", "n_heads", "dim", "hidden_dim"),
        _DISTILBERT_LAYER,
        {"pre_classifier": "relu", "classifier": None},
    ),
    "roberta": _ROBERTA,
    "xlm-roberta": replace(_ROBERTA, title="XLMRoberta"),
}
