"""BERT-family classifiers: keras-nlp's backbones with the checkpoint's own head.

keras-nlp's `from_preset` would give a fine-tuned checkpoint a random head, without a word.
"""

import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import keras
import keras_nlp
import numpy as np
import tensorflow as tf
from safetensors.numpy import save

from mtm_tf.errors import MtmError
from mtm_tf.files import atomic, write_json
from mtm_tf.layers import Tensor
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.pretrained.packed import FirstTokenEncoder
from mtm_tf.storage.folder import Weights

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
    title: str  # begins transformers' class names
    prefix: str  # of the backbone's weights
    sizes: tuple[str, ...]  # its config's keys for `_SIZES`
    layer: dict[str, str]
    head: dict[str, str | None]  # linear modules and their activations


_ROBERTA = _Family(
    keras_nlp.models.RobertaBackbone,
    "Roberta",
    "roberta",
    _BERT_SIZES,
    _BERT_LAYER,
    {"classifier.dense": "tanh", "classifier.out_proj": None},
)
_FAMILIES = {
    "bert": _Family(
        keras_nlp.models.BertBackbone,
        "Bert",
        "bert",
        _BERT_SIZES,
        _BERT_LAYER,
        {"classifier": None},
    ),
    "distilbert": _Family(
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


class TextModel(keras.layers.Layer):
    """From token ids to logits. Its embeddings are never trained.

    With `new_labels`, it gets a new head for those, or for a regression if there are none.
    """

    def __init__(self, checkpoint: Checkpoint, new_labels: Sequence[str] | None = None) -> None:
        super().__init__()
        config, kind = checkpoint.config, checkpoint.config["model_type"]
        if kind not in _FAMILIES:
            raise MtmError(
                f"{checkpoint.name} is a {kind} model, not one of {', '.join(_FAMILIES)}."
            )
        if config.get("hidden_act", config.get("activation", "gelu")) != "gelu":
            raise MtmError(f"{checkpoint.name} has an activation other than GELU.")
        self._checkpoint, self._family = checkpoint, _FAMILIES[kind]
        self.labels = tuple(checkpoint.labels() if new_labels is None else new_labels)
        self.tokenizer = _tokenizer(checkpoint)

        weights = _plain_names(checkpoint.weights(), self._family.prefix)
        if new_labels is None and any(
            f"{name}.weight" not in weights for name in self._family.head
        ):
            raise MtmError(f"{checkpoint.name} has no trained classification head.")
        if self._family.prefix == "roberta":
            _fold_roberta_embeddings(weights)
        self.max_tokens = len(weights["embeddings.position_embeddings.weight"])
        self.network, self._named = self._build_network()
        for name, variable in self._named():
            module = name.rpartition(".")[0]
            if new_labels is not None and module in self._family.head:
                continue
            if name in weights:
                _assign(variable, weights[name])
            # A masked language model may lack the pooler, which only a head reads.
            elif new_labels is None or module != _EMBEDDINGS["pooled_dense"]:
                raise MtmError(f"{checkpoint.name} lacks the weight {name}.")
        self.built = True

    def tokenize(self, texts: Tensor) -> Tensor:
        """Ragged ids between the start and end tokens, cut to the model's positions."""
        tokens = self.tokenizer.tokenize(self._normalise(texts))[:, : self.max_tokens - 2]
        start, end = (
            tf.fill([tokens.nrows(), 1], token)
            for token in (self.tokenizer.start_token_id, self.tokenizer.end_token_id)
        )
        return tf.concat([start, tokens, end], axis=1)

    def pad(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        mask = tf.sequence_mask(tokens.row_lengths(), dtype=tf.int32)
        return tokens.to_tensor(self.tokenizer.pad_token_id), mask

    def call(self, ids: Tensor, mask: Tensor) -> Tensor:
        inputs = {"token_ids": ids, "padding_mask": mask, "segment_ids": tf.zeros_like(ids)}
        return self.network({name: inputs[name] for name in self.network.input}, training=False)

    def get_named_weights(self) -> Weights:
        """The trainable weights, named and laid out as transformers has them."""
        return {name: _read(weight) for name, weight in self._named() if weight.trainable}

    def set_named_weights(self, values: Mapping[str, np.ndarray]) -> None:
        for name, weight in self._named():
            if weight.trainable:
                _assign(weight, values[name])

    def save(self, folder: Path) -> None:
        """Writes a folder that transformers also reads."""
        checkpoint, family = self._checkpoint, self._family
        stored = _plain_names(checkpoint.weights(), family.prefix)
        embeddings = {name: stored[name] for name in stored if name.startswith("embeddings.")}
        weights = {
            name if name.startswith(tuple(family.head)) else f"{family.prefix}.{name}": value
            for name, value in (embeddings | self.get_named_weights()).items()
        }
        names = self.labels or ("value",)
        config = {key: value for key, value in checkpoint.config.items() if key != "num_labels"} | {
            "architectures": [f"{family.title}ForSequenceClassification"],
            "id2label": dict(enumerate(names)),
            "label2id": {name: index for index, name in enumerate(names)},
            "problem_type": "single_label_classification" if self.labels else "regression",
        }
        with atomic(folder) as draft:
            draft.mkdir()
            for path in checkpoint.small_files():
                shutil.copyfile(path, draft / path.name)
            write_json(draft / "config.json", config)
            (draft / "model.safetensors").write_bytes(save(weights, {"format": "pt"}))

    def _normalise(self, texts: Tensor) -> Tensor:
        """As BERT's tokenizer does. keras-nlp's folds `ß` and `…`, and keeps no-break spaces."""
        if self._family.prefix == "roberta":
            return texts
        texts = tf.strings.regex_replace(texts, r"[\t\n\r\pZ]", " ")
        texts = tf.strings.regex_replace(texts, r"[\pC\x{FFFD}]", "")
        return tf.strings.lower(texts, "utf-8") if _lowercases(self._checkpoint) else texts

    def _build_network(self) -> tuple[keras.Model, Callable[[], list[tuple[str, keras.Variable]]]]:
        """The network, and a function that lists its weights under transformers' names."""
        config, family = self._checkpoint.config, self._family
        sizes = {ours: config[theirs] for ours, theirs in zip(_SIZES, family.sizes, strict=True)}
        backbone = family.backbone(
            vocabulary_size=config["vocab_size"], max_sequence_length=self.max_tokens, **sizes
        )
        for block in backbone.transformer_layers:
            # keras-nlp's BERT approximates GELU, and these weights were trained with the exact one.
            block._feedforward_intermediate_dense.activation = keras.activations.gelu
        modules = []
        for variable in backbone.weights:
            part = variable.path.split("/")[-2]
            layer = re.search(r"transformer_layer_(\d+)", variable.path)
            module = family.layer[part].format(layer[1]) if layer else _EMBEDDINGS[part]
            variable.trainable = not module.startswith("embeddings.")
            modules.append((module, variable))

        encoder = FirstTokenEncoder(backbone.transformer_layers)
        x = encoder(backbone.embeddings_dropout.output, backbone.input["padding_mask"])
        x = backbone.pooled_dense(x) if family.prefix == "bert" else x
        for module, activation in family.head.items():
            dense = keras.layers.Dense(
                sizes["hidden_dim"] if activation else max(len(self.labels), 1),
                activation,
                kernel_initializer=keras.initializers.RandomNormal(stddev=0.02),
            )
            x = dense(x)
            modules += [(module, variable) for variable in dense.weights]
        named = [
            (f"{module}.{'bias' if variable.name in ('bias', 'beta') else 'weight'}", variable)
            for module, variable in modules
        ]
        # In a function, because Keras would take a list of variables for more weights.
        return keras.Model(backbone.input, x), lambda: named


def _assign(variable: keras.Variable, value: np.ndarray) -> None:
    variable.assign(np.reshape(value.T if variable.name == "kernel" else value, variable.shape))


def _read(variable: keras.Variable) -> np.ndarray:
    """keras-nlp gives attention heads an axis of their own, and transformers does not."""
    value = variable.numpy()
    if variable.name != "kernel":
        return value.reshape(-1)
    inputs = -1 if "attention_output" in variable.path else len(value)
    outputs = value.shape[-1] if "attention_output" in variable.path else -1
    return np.ascontiguousarray(value.reshape(inputs, outputs).T)


def _plain_names(weights: Weights, prefix: str) -> Weights:
    """Without the family's prefix, and with today's names for what old checkpoints normalise by."""
    return {
        name.removeprefix(f"{prefix}.")
        .replace(".gamma", ".weight")
        .replace(".beta", ".bias"): value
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
    if checkpoint.config["model_type"] == "xlm-roberta":
        if not (proto := folder / "sentencepiece.bpe.model").exists():
            raise MtmError(f"{checkpoint.name} lacks {proto.name}. Copy it from the base model.")
        return keras_nlp.models.XLMRobertaTokenizer(str(proto))
    model = checkpoint.optional_json("tokenizer.json").get("model")
    if checkpoint.config["model_type"] == "roberta":
        if not model:
            return keras_nlp.models.RobertaTokenizer(
                str(folder / "vocab.json"), str(folder / "merges.txt")
            )
        merges = [merge if isinstance(merge, str) else " ".join(merge) for merge in model["merges"]]
        return keras_nlp.models.RobertaTokenizer(model["vocab"], merges)
    strip = checkpoint.optional_json("tokenizer_config.json").get("strip_accents")
    return keras_nlp.models.BertTokenizer(
        sorted(model["vocab"], key=model["vocab"].get) if model else str(folder / "vocab.txt"),
        strip_accents=_lowercases(checkpoint) if strip is None else strip,
    )


def _lowercases(checkpoint: Checkpoint) -> bool:
    return checkpoint.optional_json("tokenizer_config.json").get("do_lower_case", True)
