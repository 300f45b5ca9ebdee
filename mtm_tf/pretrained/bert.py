"""BERT-family classifiers: keras-nlp's backbones with a head like transformers'."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import keras
import keras_nlp
import numpy as np
import tensorflow as tf

from mtm_tf.keras_internals import encoder_parts
from mtm_tf.layers.component import serializable
from mtm_tf.layers.tensors import Tensor
from mtm_tf.pretrained.bert_families import EMBEDDINGS, FAMILIES, SIZES
from mtm_tf.pretrained.disentangled import DisentangledEncoder
from mtm_tf.pretrained.first_token import FirstTokenEncoder
from mtm_tf.storage.tensors import Weights
from mtm_tf.text.added_tokens import tokenize_with_added


@serializable
class TextModel(keras.Model):
    """From token ids and their mask to logits. Its embeddings are never trained.

    `config` is transformers'. Without `labels` it is a regression, with one output.
    """

    def __init__(
        self,
        config: Mapping[str, Any],
        labels: Sequence[str],
        tokenizer: keras.layers.Layer,
        lowercase: bool,
        max_tokens: int,
        added_tokens: Mapping[str, int] | None = None,
        prefix_space: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.family = FAMILIES[config["model_type"]]
        keys = "model_type", "vocab_size", *self.family.sizes
        self._sizes = {key: config[key] for key in keys}
        self.labels, self.max_tokens = tuple(labels), max_tokens
        self.lowercase = lowercase and self.family.prefix != "roberta"
        self.tokenizer, self.prefix_space = tokenizer, prefix_space
        self.added_tokens = dict(added_tokens or {})
        self.network, modules = self._build_network()
        self._modules = tuple(modules[id(weight)] for weight in self.network.weights)
        self.built = True

    def tokenize(self, texts: Tensor) -> Tensor:
        """Ragged ids between the start and end tokens, cut to the model's positions."""
        added = {t.lower() if self.lowercase else t: i for t, i in self.added_tokens.items()}
        tokens = tokenize_with_added(self._normalise(texts), added, self._tokenize_plain)
        tokens = tokens[:, : self.max_tokens - 2]
        start, end = (
            tf.fill([tokens.nrows(), 1], token)
            for token in (self.tokenizer.start_token_id, self.tokenizer.end_token_id)
        )
        return tf.concat([start, tokens, end], axis=1)

    def pad(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        mask = tf.sequence_mask(tokens.row_lengths(), dtype=tf.int32)
        return tokens.to_tensor(self.tokenizer.pad_token_id), mask

    def call(self, inputs: Sequence[Tensor]) -> Tensor:
        ids, mask = inputs
        named = {"token_ids": ids, "padding_mask": mask, "segment_ids": tf.zeros_like(ids)}
        return self.network({name: named[name] for name in self.network.input}, training=False)

    def named_weights(self) -> Iterator[tuple[str, keras.Variable]]:
        """Each weight under transformers' name."""
        for module, weight in zip(self._modules, self.network.weights, strict=True):
            yield f"{module}.{'bias' if weight.name in ('bias', 'beta') else 'weight'}", weight

    def get_trained_weights(self) -> Weights:
        """The trainable weights, laid out as transformers has them."""
        return {name: _in_torch_layout(w) for name, w in self.named_weights() if w.trainable}

    def set_trained_weights(self, values: Mapping[str, np.ndarray]) -> None:
        for name, weight in self.named_weights():
            if weight.trainable:
                assign_from_torch(weight, values[name])

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "config": dict(self._sizes),
            "labels": list(self.labels),
            "tokenizer": keras.saving.serialize_keras_object(self.tokenizer),
            "lowercase": self.lowercase,
            "max_tokens": self.max_tokens,
            "added_tokens": dict(self.added_tokens),
            "prefix_space": self.prefix_space,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(
            **config | {"tokenizer": keras.saving.deserialize_keras_object(config["tokenizer"])}
        )

    def _tokenize_plain(self, texts: Tensor) -> Tensor:
        if self.prefix_space:
            texts = tf.strings.regex_replace(texts, "^[^ ]", r" \0")
        return self.tokenizer.tokenize(texts)

    def _normalise(self, texts: Tensor) -> Tensor:
        """As BERT's tokenizer does. keras-nlp's folds `ß` and `…`, and keeps no-break spaces."""
        if isinstance(self.tokenizer, keras_nlp.models.BertTokenizer):
            texts = tf.strings.regex_replace(texts, r"[\t\n\r\pZ]", " ")
            texts = tf.strings.regex_replace(texts, r"[\pC\x{FFFD}]", "")
        return tf.strings.lower(texts, "utf-8") if self.lowercase else texts

    def _build_network(self) -> tuple[keras.Model, dict[int, str]]:
        """The network, and transformers' name for the module of each weight, by its `id`."""
        family = self.family
        sizes = {
            ours: self._sizes[theirs] for ours, theirs in zip(SIZES, family.sizes, strict=False)
        }
        backbone = getattr(keras_nlp.models, family.backbone)(
            vocabulary_size=self._sizes["vocab_size"], max_sequence_length=self.max_tokens, **sizes
        )
        for block in backbone.transformer_layers:
            # keras-nlp's BERT approximates GELU, and these weights were trained with the exact one.
            encoder_parts(block).expand.activation = keras.activations.gelu
        modules = {}
        for weight in backbone.weights:
            part = weight.path.split("/")[-2]
            layer = re.search(r"(?:transformer|encoder)_layer_(\d+)", weight.path)
            modules[id(weight)] = family.layer[part].format(layer[1]) if layer else EMBEDDINGS[part]
            weight.trainable = not modules[id(weight)].startswith("embeddings.")

        if family.prefix == "deberta":
            encoder: FirstTokenEncoder = DisentangledEncoder(backbone)
        else:
            encoder = FirstTokenEncoder(backbone.transformer_layers)
        x = encoder(backbone.embeddings_dropout.output, backbone.input["padding_mask"])
        x = backbone.pooled_dense(x) if family.prefix == "bert" else x
        for module, activation in family.head.items():
            units = sizes["hidden_dim"] if activation else max(len(self.labels), 1)
            dense = keras.layers.Dense(units, activation)
            x = dense(x)
            modules |= {id(weight): module for weight in dense.weights}
        return keras.Model(backbone.input, x), modules


def assign_from_torch(variable: keras.Variable, value: np.ndarray) -> None:
    variable.assign(np.reshape(value.T if variable.name == "kernel" else value, variable.shape))


def _in_torch_layout(variable: keras.Variable) -> np.ndarray:
    """keras-nlp gives attention heads an axis of their own, and transformers does not."""
    value = variable.numpy()
    if variable.name == "rel_embedding":
        return value
    if variable.name != "kernel":
        return value.reshape(-1)
    inputs = -1 if "attention_output" in variable.path else len(value)
    outputs = value.shape[-1] if "attention_output" in variable.path else -1
    return np.ascontiguousarray(value.reshape(inputs, outputs).T)
