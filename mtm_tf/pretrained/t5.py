"""T5, Flan-T5 and mT5, which a prompt asks to translate, and MADLAD-400, which a tag does."""

import re
from functools import partial

import numpy as np
from sentencepiece import SentencePieceProcessor

from mtm_tf.config.schema import TransformerConfig
from mtm_tf.errors import MtmError
from mtm_tf.languages.codes import english_name
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.pretrained.converted import (
    INPUT_TABLES,
    OUTPUT_TABLE,
    ConvertedCheckpoint,
    activation,
    rename,
    table_among,
)
from mtm_tf.pretrained.numbering import ids_of, pieces_by_id, tag_for
from mtm_tf.pretrained.tokenizer_files import TokenizerFiles
from mtm_tf.storage.card import ModelCard
from mtm_tf.storage.tensors import Weights
from mtm_tf.text.vocabulary import SPACE, Numbering, Vocabulary

_PROJECTIONS = {"query": "q", "key": "k", "value": "v", "out": "o"}
# MADLAD-400's tag for the target language: <2es>, <2zh_Hant>.
_TAG = re.compile(r"<2([a-z]\w+)>")


def open_t5(
    checkpoint: Checkpoint, source_lang: str | None, target_lang: str | None
) -> ConvertedCheckpoint:
    if source_lang is None:
        raise MtmError(f"{checkpoint.name} knows several languages. Give source_lang, such as de.")
    theirs, files, config = checkpoint.config, TokenizerFiles(checkpoint), _config(checkpoint)
    card = ModelCard(source_lang=source_lang, target_lang=target_lang or "en", model=config)
    proto = files.sentencepiece("spiece.model")
    splitter, ids = SentencePieceProcessor(model_proto=proto), ids_of(proto)
    listed = ids | files.added_ids(special=True)
    tags = {tag[1]: index for piece, index in listed.items() if (tag := _TAG.fullmatch(piece))}
    if tags:
        prompt = [ids[SPACE], tags[tag_for(card.target_lang, tags, "target_lang", checkpoint.name)]]
    else:
        source, target = map(_english_name, card.languages)
        prompt = splitter.encode(f"Translate {source} to {target}:")
    special = {*tags.values(), *(index for piece, index in ids.items() if "<extra_id_" in piece)}
    added = {t: i for t, i in files.added_ids(special=False).items() if "<extra_id_" not in t}
    start = theirs.get("decoder_start_token_id")
    numbering = Numbering(
        pieces=pieces_by_id(theirs["vocab_size"], ids, special, added),
        start_id=theirs["pad_token_id"] if start is None else start,
        end_id=theirs["eos_token_id"],
        unknown_id=splitter.unk_id(),
        prompt=tuple(prompt),
        added=added,
    )
    vocabulary = Vocabulary(proto, numbering=numbering)
    return ConvertedCheckpoint(
        checkpoint.name, card, checkpoint, vocabulary, partial(_convert, config)
    )


def _config(checkpoint: Checkpoint) -> TransformerConfig:
    theirs = checkpoint.config
    is_mt5 = theirs["model_type"] == "mt5"
    feed_forward = theirs.get("feed_forward_proj", "gated-gelu" if is_mt5 else "relu")
    # The first T5 ties and scales its output layer; later ones do neither. transformers 5 calls
    # them all tied, and records the difference under a new key.
    tied = not is_mt5 and theirs.get(
        "scale_decoder_outputs", theirs.get("tie_word_embeddings", True)
    )
    sizes = {
        "width": theirs["d_model"],
        "feed_forward": theirs["d_ff"],
        "heads": theirs["num_heads"],
        "head_size": theirs["d_kv"],
        "encoder_layers": theirs["num_layers"],
        "decoder_layers": theirs.get("num_decoder_layers") or theirs["num_layers"],
        "activation": activation(
            feed_forward.replace("gated-gelu", "gelu_new").removeprefix("gated-")
        ),
        "gated": feed_forward.startswith("gated-"),
        "biases": False,
        "rms_norm": True,
        "norm_epsilon": theirs["layer_norm_epsilon"],
        "relative_buckets": theirs["relative_attention_num_buckets"],
        "relative_distance": theirs.get("relative_attention_max_distance", 128),
        "scale_attention": False,
        "scale_embeddings": False,
        "scale_output": tied,
        "tied_output": tied,
    }
    return TransformerConfig.resolve(sizes, origin=checkpoint.name)


def _english_name(code: str) -> str:
    if name := english_name(code):
        return name
    raise MtmError(f"'{code}' is not a language code such as de or it.")


def _convert(config: TransformerConfig, weights: Weights) -> Weights:
    table = table_among(weights, *INPUT_TABLES)
    converted = {"embedding.table": table, "embedding.bias": np.zeros(len(table), np.float32)}
    if not config.tied_output:
        converted["embedding.output_table"] = table_among(weights, OUTPUT_TABLE, *INPUT_TABLES)
    inputs = {"expand": "wi_0", "gate": "wi_1"} if config.gated else {"expand": "wi"}
    attention = "attention", "SelfAttention", _PROJECTIONS
    cross_attention = "cross_attention", "EncDecAttention", _PROJECTIONS
    feed_forward = "feed_forward", "DenseReluDense", {**inputs, "contract": "wo"}
    for side, layers, sublayers in (
        ("encoder", config.encoder_layers, [attention, feed_forward]),
        ("decoder", config.decoder_layers, [attention, cross_attention, feed_forward]),
    ):
        positions = f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        converted[f"{side}_positions.table"] = weights[positions]
        modules = {f"{side}_norm": f"{side}.final_layer_norm"}
        for n in range(layers):
            for index, (name, their_name, parts) in enumerate(sublayers):
                ours, theirs = f"{side}.{n}.{name}", f"{side}.block.{n}.layer.{index}"
                modules[f"{ours}_norm"] = f"{theirs}.layer_norm"
                modules |= {f"{ours}.{a}": f"{theirs}.{their_name}.{b}" for a, b in parts.items()}
        converted |= rename(weights, modules)
    return converted
