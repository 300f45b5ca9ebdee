"""Sentences that state an ontology's relations in both languages."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from mtm_tf.augment.templates import fill, read_templates, relation_key
from mtm_tf.errors import MtmError
from mtm_tf.formats.dictionary import synonyms
from mtm_tf.formats.pairs import Pair
from mtm_tf.formats.tables import read_columns
from mtm_tf.languages import Languages
from mtm_tf.messages import warn


@dataclass(frozen=True)
class Ontology:
    languages: Languages
    terms: dict[str, list[Pair]]  # by concept
    relations: list[tuple[str, str, str]]  # source concept, `relation_key`, target concept

    @classmethod
    def read(cls, concepts: str | Path, relations: str | Path, languages: Languages) -> Ontology:
        terms: dict[str, list[Pair]] = defaultdict(list)
        for concept, source, target in _read_with_ids(concepts, ["id", *languages], [0]):
            terms[concept] += product(synonyms(source), synonyms(target))
        table = _read_with_ids(relations, ["source", "relation", "target"], [0, 2], terms)
        rows = [(source, relation_key(name), target) for source, name, target in table]
        if strays := sum(source not in terms or target not in terms for source, _, target in rows):
            warn(f"{relations}: skipping {strays} rows with an id that is not in {concepts}.")
        return cls(languages, terms, rows)

    def term_pairs(self) -> list[Pair]:
        return list(dict.fromkeys(pair for pairs in self.terms.values() for pair in pairs))


def _read_with_ids(
    path: str | Path, names: list[str], id_columns: list[int], known: Container[str] = ()
) -> list[list[str]]:
    """A data frame may save a column of ids as `1.0`, `2.0`. A code such as `250.0` stays if it is
    `known`, or among codes of other forms."""
    rows = list(read_columns(path, names))
    for column in id_columns:
        if all(re.fullmatch(r"(\d+\.0)?", row[column]) for row in rows):
            for row in rows:
                if row[column] not in known:
                    row[column] = row[column].removesuffix(".0")
    return rows


def ontology_pairs(
    ontology: Ontology,
    min_relation_count: int = 0,
    seed: int = 1,
    templates: str | Path | None = None,
) -> list[Pair]:
    """One sentence pair for each pair of terms of each concept.

    It states one of the concept's relations, picked among those that have a template, occur more
    than `min_relation_count` times and lead to a translated concept.
    """
    sentences, terms = read_templates(templates, ontology.languages), ontology.terms
    counts = Counter(relation for _, relation, _ in ontology.relations)
    if unknown := counts.keys() - sentences.keys():
        warn(f"Skipping {sum(counts[name] for name in unknown)} relations with no template.")
    usable = defaultdict(list)
    for source, relation, target in ontology.relations:
        if relation in sentences and counts[relation] > min_relation_count and terms.get(target):
            usable[source].append((relation, target))

    pick = random.Random(seed).choice
    pairs = []
    for concept, links in usable.items():
        for x in terms.get(concept, ()):
            relation, target = pick(links)
            template, y = pick(sentences[relation]), pick(terms[target])
            first, second = (
                fill(template[side], language, x=x[side], y=y[side])
                for side, language in enumerate(ontology.languages)
            )
            pairs.append((first, second))
    if not pairs:
        raise MtmError(
            "The ontology gives no sentence: no relation with a template joins two translated "
            f"concepts and occurs more than min_relation_count ({min_relation_count}) times."
        )
    return pairs
