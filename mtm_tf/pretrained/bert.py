"""BERT, DistilBERT and RoBERTa classifiers: keras-nlp's backbones with the checkpoint's own head.

keras-nlp's `from_preset` would give a fine-tuned checkpoint a random head, without a word.
"""

import re
from dataclasses import dataclass
from typing import Any

import keras
import keras_nlp
import numpy as np

from mtm_tf.errors import MtmError
from mtm_tf.model_folder import Weights
from mtm_tf.pretrained.checkpoint import Checkpoint

# keras-nlp's names for the parts of a backbone, and transformers'.
_EMBEDDINGS = {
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
_SIZES = "num_layers", "num_heads", "hidden_dim", "intermediate_dim"
_BERT_SIZES = "num_hidden_layers", "num_attention_heads", "hidden_size", "intermediate_size"
# RoBERTa numbers positions from after its padding id.
_ROBERTA_FIRST_POSITION = 2


@dataclass(frozen=True)
class _Family:
    backbone: type[keras.Model]
    sizes: tuple[str, ...]  # its config's keys for `_SIZES`
    layer: dict[str, str]
    head: dict[str, str | None]  # linear modules and their activations


_FAMILIES = {
    "bert": _Family(keras_nlp.models.BertBackbone, _BERT_SIZES, _BERT_LAYER, {"classifier": None}),
    "distilbert": _Family(
        keras_nlp.models.DistilBertBackbone,
        ("n_layers", "n_heads", "dim", "hidden_dim"),
        _DISTILBERT_LAYER,
        {"pre_classifier": "relu", "classifier": None},
    ),
    "roberta": _Family(
        keras_nlp.models.RobertaBackbone,
        _BERT_SIZES,
        _BERT_LAYER,
        {"classifier.dense": "tanh", "classifier.out_proj": None},
    ),
}


@dataclass(frozen=True)
class TextModel:
    network: keras.Model  # from `token_ids`, `padding_mask` and BERT's `segment_ids` to logits
    tokenizer: keras_nlp.tokenizers.Tokenizer
    max_tokens: int


def load_text_model(checkpoint: Checkpoint) -> TextModel:
    config, kind = checkpoint.config, checkpoint.config["model_type"]
    if kind not in _FAMILIES:
        raise MtmError(f"{checkpoint.name} is a {kind} model, not one of {', '.join(_FAMILIES)}.")
    if config.get("hidden_act", config.get("activation", "gelu")) != "gelu":
        raise MtmError(f"{checkpoint.name} has an activation other than GELU.")
    family, weights = _FAMILIES[kind], _plain_names(checkpoint.weights(), kind)
    if not all(f"{module}.weight" in weights for module in family.head):
        raise MtmError(f"{checkpoint.name} has no trained classification head.")
    if kind == "roberta":
        _fold_roberta_embeddings(weights)

    max_tokens = len(weights["embeddings.position_embeddings.weight"])
    backbone = family.backbone(
        vocabulary_size=config["vocab_size"],
        max_sequence_length=max_tokens,
        **{ours: config[theirs] for ours, theirs in zip(_SIZES, family.sizes, strict=True)},
    )
    for variable in backbone.weights:
        *_, part, leaf = variable.path.split("/")
        layer = re.search(r"transformer_layer_(\d+)", variable.path)
        module = family.layer[part].format(layer[1]) if layer else _EMBEDDINGS[part]
        value = weights[f"{module}.{'bias' if leaf in ('bias', 'beta') else 'weight'}"]
        variable.assign(np.reshape(value.T if leaf == "kernel" else value, variable.shape))
    for block in backbone.transformer_layers:
        # keras-nlp's BERT approximates GELU, and these weights were trained with the exact one.
        block._feedforward_intermediate_dense.activation = keras.activations.gelu

    x = backbone.output["pooled_output"] if kind == "bert" else backbone.output[:, 0]
    for module, activation in family.head.items():
        dense = keras.layers.Dense(len(weights[f"{module}.bias"]), activation)
        x = dense(x)
        dense.set_weights([weights[f"{module}.weight"].T, weights[f"{module}.bias"]])
    return TextModel(keras.Model(backbone.input, x), _tokenizer(checkpoint), max_tokens)


def _plain_names(weights: Weights, kind: str) -> Weights:
    """Without the family's prefix, and with today's names for what old checkpoints normalise by."""
    return {
        name.removeprefix(f"{kind}.").replace(".gamma", ".weight").replace(".beta", ".bias"): value
        for name, value in weights.items()
    }


def _fold_roberta_embeddings(weights: Weights) -> None:
    """keras-nlp's RoBERTa has no segment embedding. The only one joins the positions."""
    name = "embeddings.position_embeddings.weight"
    segment = weights["embeddings.token_type_embeddings.weight"][0]
    weights[name] = weights[name][_ROBERTA_FIRST_POSITION:] + segment


def _tokenizer(checkpoint: Checkpoint) -> Any:
    """From tokenizer.json, which is all that transformers 5 writes, or else the older files."""
    folder = checkpoint.folder
    model = checkpoint.optional_json("tokenizer.json").get("model")
    settings = checkpoint.optional_json("tokenizer_config.json")
    if checkpoint.config["model_type"] == "roberta":
        if not model:
            return keras_nlp.models.RobertaTokenizer(
                str(folder / "vocab.json"), str(folder / "merges.txt")
            )
        merges = [merge if isinstance(merge, str) else " ".join(merge) for merge in model["merges"]]
        return keras_nlp.models.RobertaTokenizer(model["vocab"], merges)
    lowercase, strip = settings.get("do_lower_case", True), settings.get("strip_accents")
    return keras_nlp.models.BertTokenizer(
        sorted(model["vocab"], key=model["vocab"].get) if model else str(folder / "vocab.txt"),
        lowercase=lowercase,
        strip_accents=lowercase if strip is None else strip,
    )
