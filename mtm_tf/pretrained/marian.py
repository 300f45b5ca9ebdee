"""Marian models, such as OPUS-MT's."""

from collections.abc import Collection
from functools import partial

import numpy as np

from mtm_tf.config.schema import TransformerConfig
from mtm_tf.errors import MtmError
from mtm_tf.files import read_json
from mtm_tf.languages.codes import closeness
from mtm_tf.pretrained.checkpoint import Checkpoint, ConvertedCheckpoint, activation, rename
from mtm_tf.storage.card import ModelCard
from mtm_tf.storage.tensors import Weights
from mtm_tf.text.vocabulary import Numbering, Vocabulary

_PROJECTIONS = {"query": "q_proj", "key": "k_proj", "value": "v_proj", "out": "out_proj"}


def open_marian(
    checkpoint: Checkpoint, source_lang: str | None, target_lang: str | None
) -> ConvertedCheckpoint:
    theirs, folder = checkpoint.config, checkpoint.folder
    if not theirs.get("share_encoder_decoder_embeddings", True):
        raise MtmError(f"{checkpoint.name} has two vocabularies; only a shared one is supported.")
    sizes = {
        "width": theirs["d_model"],
        "feed_forward": theirs["encoder_ffn_dim"],
        "heads": theirs["encoder_attention_heads"],
        "encoder_layers": theirs["encoder_layers"],
        "decoder_layers": theirs["decoder_layers"],
        "norm_first": False,
        "activation": activation(theirs["activation_function"]),
        "scale_embeddings": theirs["scale_embedding"],
        "frozen_token": theirs["decoder_start_token_id"],
    }
    if theirs["decoder_attention_heads"] != sizes["heads"]:
        raise MtmError(f"{checkpoint.name} has unequal numbers of encoder and decoder heads.")
    config = TransformerConfig.resolve(sizes, origin=checkpoint.name)
    tokenizer = checkpoint.optional_json("tokenizer_config.json")
    card = ModelCard(
        source_lang=source_lang or tokenizer.get("source_lang") or "source",
        target_lang=target_lang or tokenizer.get("target_lang") or "target",
        model=config,
    )
    source, target = ((folder / f"{side}.spm").read_bytes() for side in ("source", "target"))
    vocabulary = Vocabulary(source, target, _numbering(checkpoint, target_lang))
    return ConvertedCheckpoint(
        checkpoint.name, card, checkpoint, vocabulary, partial(_convert, config)
    )


def _tag_for(target_lang: str | None, tags: Collection[str]) -> str | None:
    """`spa` for `es`. Of several that fit, such as cmn_Hans and cmn_Hant for zh, none."""
    if target_lang is None or target_lang in tags:
        return target_lang
    for fit in 2, 1:
        if fitting := [tag for tag in tags if closeness(tag, target_lang) == fit]:
            return fitting[0] if len(fitting) == 1 else None
    return None


def _numbering(checkpoint: Checkpoint, target_lang: str | None) -> Numbering:
    """Ids come from vocab.json. A model of several target languages has a tag for each."""
    ids: dict[str, int] = read_json(checkpoint.folder / "vocab.json")
    tags = {piece[2:-2]: ids[piece] for piece in ids if piece[:2] + piece[-2:] == ">><<"}
    tag = _tag_for(target_lang, tags)
    if tags and tag is None:
        raise MtmError(f"{checkpoint.name} needs a target_lang among {', '.join(sorted(tags))}.")
    start, end = (checkpoint.config[f"{name}_token_id"] for name in ("decoder_start", "eos"))
    special = {start, end, ids["<unk>"], *tags.values()}
    pieces = {index: piece for piece, index in ids.items() if index not in special}
    return Numbering(
        pieces=tuple(pieces.get(index, "") for index in range(checkpoint.config["vocab_size"])),
        start_id=start,
        end_id=end,
        unknown_id=ids["<unk>"],
        prompt=(tags[tag],) if tag in tags else (),
    )


def _convert(config: TransformerConfig, weights: Weights) -> Weights:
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
    # Saving keeps one of the names that share the table, and not always the same one.
    aliases = ["shared", "encoder.embed_tokens", "decoder.embed_tokens", "lm_head"]
    name = next((name for name in aliases if f"{name}.weight" in weights), aliases[0])
    table = weights[f"{name}.weight"]
    return {
        **rename(weights, modules),
        "embedding.table": table,
        "embedding.bias": np.ravel(weights["final_logits_bias"]),
    }


def _attention(ours: str, theirs: str) -> dict[str, str]:
    projections = {f"{ours}.{name}": f"{theirs}.{their}" for name, their in _PROJECTIONS.items()}
    return {**projections, f"{ours}_norm": f"{theirs}_layer_norm"}
