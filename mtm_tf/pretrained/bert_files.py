"""Reading and writing a BERT-family classifier in transformers' files.

keras-nlp's `from_preset` would give a fine-tuned checkpoint a random head, without a word.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras_nlp
import numpy as np
from safetensors.numpy import save

from mtm_tf.errors import MtmError
from mtm_tf.files import atomic, write_json
from mtm_tf.pretrained.bert import TextModel, assign_from_torch
from mtm_tf.pretrained.bert_families import EMBEDDINGS, family_of
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.pretrained.m2m import FIRST_PIECES
from mtm_tf.pretrained.tokenizer_files import TokenizerFiles
from mtm_tf.storage.tensors import Weights

# RoBERTa numbers positions from after its padding id.
_ROBERTA_FIRST_POSITION = 2
_NEW_HEAD_DEVIATION = 0.02


def load_text_model(
    checkpoint: Checkpoint, new_labels: Sequence[str] | None = None, seed: int = 0
) -> TextModel:
    """With `new_labels`, it gets a new head for those, or for a regression if there are none."""
    config, family, files = checkpoint.config, family_of(checkpoint), TokenizerFiles(checkpoint)
    weights = _plain_names(checkpoint.weights(), family.prefix)
    if new_labels is None and any(f"{name}.weight" not in weights for name in family.head):
        raise MtmError(f"{checkpoint.name} has no trained classification head.")
    if family.prefix == "roberta":
        _fold_roberta_embeddings(weights)

    model = TextModel(
        config,
        checkpoint.labels() if new_labels is None else new_labels,
        _tokenizer(checkpoint, files),
        files.config.get("do_lower_case", family.prefix != "deberta"),
        max_tokens=_max_tokens(config, weights),
        added_tokens=files.added_ids(special=True) | files.added_ids(special=False),
        prefix_space=config["model_type"] == "roberta" and files.adds_prefix_space(),
    )
    new_modules = set() if new_labels is None else set(family.head)
    # A masked language model may lack the pooler, which only a head reads.
    if new_modules and f"{EMBEDDINGS['pooled_dense']}.weight" not in weights:
        new_modules.add(EMBEDDINGS["pooled_dense"])
    rng = np.random.default_rng(seed)
    for name, variable in model.named_weights():
        if name.rpartition(".")[0] in new_modules:
            deviation = _NEW_HEAD_DEVIATION if name.endswith(".weight") else 0
            variable.assign(rng.normal(0, deviation, variable.shape))
        elif name in weights:
            assign_from_torch(variable, weights[name])
        else:
            raise MtmError(f"{checkpoint.name} lacks the weight {name}.")
    return model


def save_text_model(model: TextModel, checkpoint: Checkpoint, folder: Path) -> None:
    """Writes a folder that transformers also reads, with the other files of `checkpoint`."""
    family = model.family
    stored = _plain_names(checkpoint.weights(), family.prefix)
    embeddings = {name: stored[name] for name in stored if name.startswith("embeddings.")}
    weights = {
        name if name.startswith(tuple(family.head)) else f"{family.prefix}.{name}": value
        for name, value in (embeddings | model.get_trained_weights()).items()
    }
    names = model.labels or ("value",)
    config = {key: value for key, value in checkpoint.config.items() if key != "num_labels"} | {
        "architectures": [f"{family.title}ForSequenceClassification"],
        "id2label": dict(enumerate(names)),
        "label2id": {name: index for index, name in enumerate(names)},
        "problem_type": "single_label_classification" if model.labels else "regression",
    }
    with atomic(folder) as draft:
        draft.mkdir()
        for path in checkpoint.small_files():
            shutil.copyfile(path, draft / path.name)
        write_json(draft / "config.json", config)
        (draft / "model.safetensors").write_bytes(save(weights, {"format": "pt"}))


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


def _max_tokens(config: dict[str, Any], weights: Weights) -> int:
    if config["model_type"] == "deberta-v2":
        return config["max_position_embeddings"]
    return len(weights["embeddings.position_embeddings.weight"])


def _tokenizer(checkpoint: Checkpoint, files: TokenizerFiles) -> Any:
    """From tokenizer.json, which is all that transformers 5 writes, or else the older files."""
    kind, tokenizers = checkpoint.config["model_type"], keras_nlp.models
    if kind == "xlm-roberta":
        return tokenizers.XLMRobertaTokenizer(
            files.sentencepiece("sentencepiece.bpe.model", FIRST_PIECES)
        )
    if kind == "deberta-v2":
        return tokenizers.DebertaV3Tokenizer(files.sentencepiece("spm.model"))
    model = files.whole.get("model")
    if kind == "roberta":
        if not model:
            vocabulary, merges = map(checkpoint.required, ["vocab.json", "merges.txt"])
            return tokenizers.RobertaTokenizer(str(vocabulary), str(merges))
        pairs = [merge if isinstance(merge, str) else " ".join(merge) for merge in model["merges"]]
        return tokenizers.RobertaTokenizer(model["vocab"], pairs)
    strip = files.config.get("strip_accents")
    return tokenizers.BertTokenizer(
        sorted(model["vocab"], key=model["vocab"].get)
        if model
        else str(checkpoint.required("vocab.txt")),
        strip_accents=files.config.get("do_lower_case", True) if strip is None else strip,
    )
