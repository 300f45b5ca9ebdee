"""Our Transformer's weights in CTranslate2's model format."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs

from mtm_tf.layers.positions import sinusoids
from mtm_tf.text.subwords import Subwords
from mtm_tf.text.vocabulary import Numbering
from mtm_tf.translation.engines import MOST_POSITIONS

_ACTIVATIONS = {
    "relu": specs.Activation.RELU,
    "swish": specs.Activation.SWISH,
    "gelu": specs.Activation.GELU,
    "gelu_tanh": specs.Activation.GELUTanh,
}
# Rules a token out, and still fits in float16.
_BANNED = -10_000


def token_names(numbering: Numbering) -> list[str]:
    """CTranslate2 takes tokens as strings, so every id needs one of its own."""
    special = {numbering.start_id: "<s>", numbering.unknown_id: "<unk>", numbering.end_id: "</s>"}
    names = [special.get(index, piece) for index, piece in enumerate(numbering.pieces)]
    counts = Counter(names)
    return [
        name if index in special or (name and counts[name] == 1) else f"<id {index}>"
        for index, name in enumerate(names)
    ]


def convert(model: Any, subwords: Subwords, folder: Path, int8: bool) -> None:
    """Writes the Transformer `model` into `folder`, which exists."""
    config, embedding = model.config, model.embedding
    spec = specs.TransformerSpec.from_config(
        (config.encoder_layers, config.decoder_layers),
        config.heads,
        pre_norm=config.norm_first,
        activation=_ACTIVATIONS[config.activation],
        relative_attention_bias=bool(config.relative_buckets),
        ffn_glu=config.gated,
        rms_norm=config.rms_norm,
    )
    source_embedding = model.source_embedding if config.source_vocabulary else embedding
    spec.encoder.embeddings[0].weight = source_embedding.table.numpy()
    spec.decoder.embeddings.weight = embedding.table.numpy()
    for name in "encoder", "decoder":
        _set_stack(getattr(spec, name), model, name)
    spec.decoder.projection.weight = embedding.outputs.numpy()
    spec.decoder.projection.bias = np.where(subwords.banned, _BANNED, embedding.bias.numpy())
    if config.scale_output:
        spec.decoder.scale_outputs = config.width**-0.5

    names = token_names(subwords.numbering)
    spec.register_source_vocabulary(token_names(subwords.source.numbering))
    spec.register_target_vocabulary(names)
    spec.config.decoder_start_token = spec.config.bos_token = names[subwords.start_id]
    if config.token_before_start is not None:
        # Our start token is then the prefix of each translation.
        spec.config.decoder_start_token = names[config.token_before_start]
    spec.config.layer_norm_epsilon = config.norm_epsilon
    spec.config.add_source_eos = True
    spec.validate()
    spec.optimize(quantization="int8" if int8 else None)
    spec.save(str(folder))


def _set_stack(spec: Any, model: Any, name: str) -> None:
    config = model.config
    spec.scale_embeddings = config.scale_embeddings
    if config.norm_first:
        _set_norm(spec.layer_norm, getattr(model, f"{name}_norm"))
    if not config.relative_buckets:
        table = sinusoids(np.arange(MOST_POSITIONS), config.width, config.fairseq_positions)
        spec.position_encodings.encodings = np.asarray(table)
    for layer, block in zip(spec.layer, getattr(model, name), strict=True):
        own, ffn = block.attention, block.feed_forward
        _set_attention(layer.self_attention, own, [[own.query, own.key, own.value], [own.out]])
        _set_norm(layer.self_attention.layer_norm, block.attention_norm)
        if config.relative_buckets:
            positions = getattr(model, f"{name}_positions")
            layer.self_attention.relative_attention_bias = positions.table.numpy()
            layer.self_attention.relative_attention_max_distance = np.int32(
                config.relative_distance
            )
        if name == "decoder":
            cross = block.cross_attention
            _set_attention(
                layer.attention, cross, [[cross.query], [cross.key, cross.value], [cross.out]]
            )
            _set_norm(layer.attention.layer_norm, block.cross_attention_norm)
        _set_linear(layer.ffn.linear_0, ffn.expand)
        if config.gated:
            _set_linear(layer.ffn.linear_0_noact, ffn.gate)
        _set_linear(layer.ffn.linear_1, ffn.contract)
        _set_norm(layer.ffn.layer_norm, block.feed_forward_norm)


def _set_attention(spec: Any, attention: Any, fused: list[list[Any]]) -> None:
    spec.queries_scale = attention.scale
    for linear, parts in zip(spec.linear, fused, strict=True):
        _set_linear(linear, *parts)


def _set_linear(spec: Any, *parts: Any) -> None:
    spec.weight = np.concatenate([part.kernel.numpy().T for part in parts])
    if parts[0].bias is not None:
        spec.bias = np.concatenate([part.bias.numpy() for part in parts])


def _set_norm(spec: Any, norm: Any) -> None:
    spec.gamma = norm.scale.numpy()
    if not norm.rms:
        spec.beta = norm.bias.numpy()
