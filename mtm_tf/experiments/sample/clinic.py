"""Writes the Basque-Spanish sample from its grammar, laid out as a user's own data would be."""

import random
from itertools import product
from pathlib import Path

import yaml

from mtm_tf.augment.templates import fill
from mtm_tf.config.settings import read_yaml
from mtm_tf.formats.pairs import Pair, write_pairs
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages

_LANGUAGES = Languages("eu", "es")
_CLINICAL_KINDS = ("disorder", "organ", "drug")
_HELD_OUT = 100
_MANIFEST = {
    "source_lang": "eu",
    "target_lang": "es",
    "general": "general.tsv",
    "dictionary": "dictionary.tsv",
    "ontology": {"concepts": "concepts.tsv", "relations": "relations.tsv"},
    "monolingual": "records.es",
    "dev": "dev.tsv",
    "test": "test.tsv",
}


def write_sample(folder: Path) -> Path:
    """Writes the same files on every call, and gives the path of their manifest."""
    grammar = read_yaml(Path(__file__).with_name("clinic.yaml"))
    words = {kind: list(entries.items()) for kind, entries in grammar["words"].items()}
    words["number"] = [(str(number), str(number)) for number in range(2, 100)]
    words |= {f"other_{kind}": words[kind] for kind in ("food", "disorder")}
    rng = random.Random(0)

    general = _sentences(grammar["general"], words, 6000, rng) + words["food"]
    clinical = _sentences(grammar["clinical"], words, 4000, rng)
    rng.shuffle(clinical)
    terms = [term for kind in _CLINICAL_KINDS for term in words[kind]]
    for name, pairs in {
        "general": general,
        "dictionary": terms,
        "dev": clinical[:_HELD_OUT],
        "test": clinical[_HELD_OUT : 2 * _HELD_OUT],
    }.items():
        write_pairs(folder / f"{name}.tsv", pairs, _LANGUAGES)
    write_lines(folder / "records.es", (spanish for _, spanish in clinical[2 * _HELD_OUT :]))

    # A concept gives one sentence, so each finding at each site is a concept of its own.
    sites = rng.sample(list(product(words["disorder"], words["organ"])), 100)
    concepts = [*((organ[0], organ) for organ in words["organ"]), *enumerate(x for x, _ in sites)]
    rows = (f"{concept}\t{basque}\t{spanish}" for concept, (basque, spanish) in concepts)
    write_lines(folder / "concepts.tsv", ["id\teu\tes", *rows])
    rows = (f"{concept}\tfinding_site\t{organ[0]}" for concept, (_, organ) in enumerate(sites))
    write_lines(folder / "relations.tsv", ["source\trelation\ttarget", *rows])

    (folder / "manifest.yaml").write_text(yaml.safe_dump(_MANIFEST), encoding="utf-8")
    return folder / "manifest.yaml"


def _sentences(
    patterns: dict[str, str], words: dict[str, list[Pair]], draws: int, rng: random.Random
) -> list[Pair]:
    """The distinct pairs among `draws` random ones."""
    pairs = []
    for basque, spanish in rng.choices(list(patterns.items()), k=draws):
        chosen = {kind: rng.choice(entries) for kind, entries in words.items()}
        basque = fill(basque, "eu", **{kind: pair[0] for kind, pair in chosen.items()})
        spanish = fill(spanish, "es", **{kind: pair[1] for kind, pair in chosen.items()})
        if not basque.endswith("."):
            # A note, not a sentence.
            basque, spanish = basque.lower(), spanish.lower()
        pairs.append((basque, spanish.replace(" de el ", " del ")))
    return list(dict.fromkeys(pairs))
