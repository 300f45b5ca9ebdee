"""Writes the sentiment sample from its grammar, laid out as a user's own data would be."""

import random
from collections.abc import Iterable
from itertools import product
from pathlib import Path

import numpy as np
import safetensors.numpy
import yaml

from mtm_tf.config.settings import read_yaml
from mtm_tf.files import write_json
from mtm_tf.formats.pairs import write_pairs
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages

_COLUMN = {"en": 0, "de": 1, "it": 2}
_WIDTH, _POSITIONS = 32, 64


def write_sample(folder: Path, language: str) -> Path:
    """Writes the same files on every call, and gives the path of their manifest."""
    grammar, rng = read_yaml(Path(__file__).with_name("tweets.yaml")), random.Random(0)

    def sentences(kind: str) -> list[tuple[str, str, str]]:
        """Each in the language, in English, and its label."""
        opinions = [(words, label) for label, each in grammar[kind].items() for words in each]
        choices = product(grammar["frames"], grammar["topic"], grammar["place"], opinions)
        found = {
            (
                *(frame[i].format(topic=topic[i], place=place[i], opinion=words[i]) for i in sides),
                label,
            )
            for frame, topic, place, (words, label) in choices
        }
        return rng.sample(sorted(found), len(found))

    sides = _COLUMN[language], _COLUMN["en"]
    plain, slang = sentences("opinions"), sentences("slang")
    tweets, general = rng.sample(plain[:200] + slang[:200], 400), plain[200:]
    languages = Languages(language, "en")
    write_pairs(folder / "parallel.tsv", (each[:2] for each in general[50:]), languages)
    write_pairs(folder / "references.tsv", (each[:2] for each in general[:50]), languages)
    tables = {
        "train": (tweets[:240], 0),
        "dev": (tweets[240:300], 0),
        "test": (tweets[300:], 0),
        "english_test": (tweets[300:], 1),
        "english_train": (general + slang[200:], 1),
    }
    for role, (rows, side) in tables.items():
        write_lines(folder / f"{role}.tsv", ["text\tlabel", *(f"{r[side]}\t{r[2]}" for r in rows)])
    write_untrained_bert(folder / "bert", (text for row in plain + slang for text in row[:2]))

    manifest = {role: f"{role}.tsv" for role in ("parallel", "references", *tables)}
    settings = {"classifier_init": "bert", "originals": {"original": {"init": "bert"}}}
    text = yaml.safe_dump({"source_lang": language, **manifest, "settings": settings})
    (folder / "manifest.yaml").write_text(text, encoding="utf-8")
    return folder / "manifest.yaml"


def write_untrained_bert(folder: Path, texts: Iterable[str]) -> None:
    """A one-layer DistilBERT with random weights, which stands in for a download."""
    words = sorted({word for text in texts for word in text.split()})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    write_lines(folder / "vocab.txt", vocabulary)
    write_json(folder / "tokenizer_config.json", {"do_lower_case": True, "strip_accents": False})
    sizes = {"n_layers": 1, "n_heads": 2, "dim": _WIDTH, "hidden_dim": _WIDTH}
    config = {"vocab_size": len(vocabulary), "max_position_embeddings": _POSITIONS, **sizes}
    write_json(folder / "config.json", {"model_type": "distilbert", **config})

    rng, layer = np.random.default_rng(0), "transformer.layer.0"
    linear = [*(f"attention.{part}_lin" for part in ("q", "k", "v", "out")), "ffn.lin1", "ffn.lin2"]
    modules = {f"{layer}.{name}": rng.normal(0, 0.1, (_WIDTH, _WIDTH)) for name in linear}
    for norm in "embeddings.LayerNorm", f"{layer}.sa_layer_norm", f"{layer}.output_layer_norm":
        modules[norm] = np.ones(_WIDTH)
    weights = {f"{name}.weight": value for name, value in modules.items()}
    weights |= {f"{name}.bias": np.zeros(_WIDTH) for name in modules}
    weights["embeddings.word_embeddings.weight"] = rng.normal(0, 1, (len(vocabulary), _WIDTH))
    weights["embeddings.position_embeddings.weight"] = rng.normal(0, 0.1, (_POSITIONS, _WIDTH))
    stored = {name: value.astype("float32") for name, value in weights.items()}
    (folder / "model.safetensors").write_bytes(safetensors.numpy.save(stored))
