"""The config keys and weight names that Marian and M2M-100 both took from BART."""

from typing import Any

import numpy as np

from mtm_tf.config.schema import TransformerConfig
from mtm_tf.errors import MtmError
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.pretrained.converted import (
    INPUT_TABLES,
    OUTPUT_TABLE,
    activation,
    rename,
    table_among,
)
from mtm_tf.storage.tensors import Weights

_PROJECTIONS = {"query": "q_proj", "key": "k_proj", "value": "v_proj", "out": "out_proj"}


def bart_config(checkpoint: Checkpoint, **own: Any) -> TransformerConfig:
    theirs = checkpoint.config
    for size in "attention_heads", "ffn_dim":
        if theirs[f"encoder_{size}"] != theirs[f"decoder_{size}"]:
            raise MtmError(f"{checkpoint.name}'s encoder and decoder differ in their {size}.")
    sizes = {
        "width": theirs["d_model"],
        "feed_forward": theirs["encoder_ffn_dim"],
        "heads": theirs["encoder_attention_heads"],
        "encoder_layers": theirs["encoder_layers"],
        "decoder_layers": theirs["decoder_layers"],
        "activation": activation(theirs["activation_function"]),
        "scale_embeddings": theirs["scale_embedding"],
    }
    return TransformerConfig.resolve(sizes, own, origin=checkpoint.name)


def convert_bart(config: TransformerConfig, weights: Weights) -> Weights:
    modules: dict[str, str] = {}
    for side, layers in ("encoder", config.encoder_layers), ("decoder", config.decoder_layers):
        block = {
            "feed_forward.expand": "fc1",
            "feed_forward.contract": "fc2",
            "feed_forward_norm": "final_layer_norm",
            **_attention("attention", "self_attn"),
            **(_attention("cross_attention", "encoder_attn") if side == "decoder" else {}),
        }
        for n in range(layers):
            modules |= {
                f"{side}.{n}.{ours}": f"{side}.layers.{n}.{their}" for ours, their in block.items()
            }
        if config.norm_first:
            modules[f"{side}_norm"] = f"{side}.layer_norm"
    return rename(weights, modules) | _embeddings(config, weights)


def _embeddings(config: TransformerConfig, weights: Weights) -> Weights:
    tables = {}
    if config.source_vocabulary:
        tables["source_embedding.table"] = table_among(weights, "encoder.embed_tokens")
        table = table_among(weights, "decoder.embed_tokens", OUTPUT_TABLE)
    else:
        table = table_among(weights, *INPUT_TABLES, OUTPUT_TABLE)
    if not config.tied_output:
        tables["embedding.output_table"] = table_among(weights, OUTPUT_TABLE)
    bias = weights.get("final_logits_bias", np.zeros(len(table), np.float32))
    return tables | {"embedding.table": table, "embedding.bias": np.ravel(bias)}


def _attention(ours: str, theirs: str) -> dict[str, str]:
    projections = {f"{ours}.{name}": f"{theirs}.{their}" for name, their in _PROJECTIONS.items()}
    return {**projections, f"{ours}_norm": f"{theirs}_layer_norm"}
