"""The BERT-family models that can be classifiers, and transformers' names for their parts."""

from dataclasses import dataclass, field, replace
from typing import Any

from mtm_tf.errors import MtmError
from mtm_tf.pretrained.checkpoint import Checkpoint

# keras-nlp's names for the parts of a backbone, and transformers'.
EMBEDDINGS = {
    "token_embedding": "embeddings.word_embeddings",
    "position_embedding": "embeddings.position_embeddings",
    "segment_embedding": "embeddings.token_type_embeddings",
    "embeddings_layer_norm": "embeddings.LayerNorm",
    "rel_embedding": "encoder.rel_embeddings",
    "rel_embeddings_layer_norm": "encoder.LayerNorm",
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
_DEBERTA_LAYER = _BERT_LAYER | {
    name: f"{_BERT_LAYER[name]}_proj" for name in ("query", "key", "value")
}
# DeBERTa-v2 has the same model type as v3, and other settings.
_DEBERTA_V3 = {
    "relative_attention": True,
    "position_biased_input": False,
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "type_vocab_size": 0,
    "conv_kernel_size": 0,
    "pooler_hidden_act": "gelu",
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
SIZES = "num_layers", "num_heads", "hidden_dim", "intermediate_dim", "bucket_size"
_BERT_SIZES = "num_hidden_layers", "num_attention_heads", "hidden_size", "intermediate_size"


@dataclass(frozen=True)
class Family:
    backbone: str  # its class in `keras_nlp.models`
    title: str  # begins transformers' class names
    prefix: str  # of the backbone's weights
    sizes: tuple[str, ...]  # its config's keys for those of `SIZES` that it has
    layer: dict[str, str]
    head: dict[str, str | None]  # linear modules and their activations
    requires: dict[str, Any] = field(default_factory=dict)  # of its config, where that has the key


_ROBERTA = Family(
    "RobertaBackbone",
    "Roberta",
    "roberta",
    _BERT_SIZES,
    _BERT_LAYER,
    {"classifier.dense": "tanh", "classifier.out_proj": None},
)
FAMILIES = {
    "bert": Family(
        "BertBackbone",
        "Bert",
        "bert",
        _BERT_SIZES,
        _BERT_LAYER,
        {"classifier": None},
    ),
    "distilbert": Family(
        "DistilBertBackbone",
        "DistilBert",
        "distilbert",
        ("n_layers", "n_heads", "dim", "hidden_dim"),
        _DISTILBERT_LAYER,
        {"pre_classifier": "relu", "classifier": None},
    ),
    "roberta": _ROBERTA,
    "xlm-roberta": replace(_ROBERTA, title="XLMRoberta"),
    "deberta-v2": Family(
        "DebertaV3Backbone",
        "DebertaV2",
        "deberta",
        (*_BERT_SIZES, "position_buckets"),
        _DEBERTA_LAYER,
        {"pooler.dense": "gelu", "classifier": None},
        _DEBERTA_V3,
    ),
}


def family_of(checkpoint: Checkpoint) -> Family:
    """From its config alone, so that nothing large is downloaded for a model that we refuse."""
    config, kind = checkpoint.config, checkpoint.config["model_type"]
    if kind not in FAMILIES:
        raise MtmError(f"{checkpoint.name} is a {kind} model, not one of {', '.join(FAMILIES)}.")
    usual = {"hidden_act": "gelu", "activation": "gelu", "position_embedding_type": "absolute"}
    for key, value in (usual | FAMILIES[kind].requires).items():
        if config.get(key, value) != value:
            raise MtmError(f"{checkpoint.name} has {key} {config[key]}. Only {value} is supported.")
    return FAMILIES[kind]
