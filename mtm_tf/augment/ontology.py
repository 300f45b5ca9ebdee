"""Sentences that state an ontology's relations in both languages."""

import random
import re
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

from mtm_tf.augment.dictionary import synonyms
from mtm_tf.augment.templates import fill
from mtm_tf.config.settings import read_yaml
from mtm_tf.data.pairs import Languages, Pair
from mtm_tf.data.tables import read_columns
from mtm_tf.errors import MtmError
from mtm_tf.terminal import say


def ontology_pairs(
    concepts: str | Path,
    relations: str | Path,
    languages: Languages,
    min_relation_count: int = 0,
    seed: int = 1,
) -> list[Pair]:
    """One sentence pair for each pair of terms of each concept.

    It states one of the concept's relations, picked among those that have a template, occur more
    than `min_relation_count` times and lead to a translated concept.
    """
    templates = read_yaml(Path(__file__).with_name("relations.yaml"))
    if set(languages) != {"eu", "es"}:
        raise MtmError(f"The ontology templates are for eu and es, not {languages}.")
    terms = _term_pairs(concepts, languages)
    rows = [
        (source, re.sub(r"[\W_]+", "_", relation.casefold()), target)
        for source, relation, target in read_columns(relations, ["source", "relation", "target"])
    ]
    counts = Counter(relation for _, relation, _ in rows)
    if unknown := counts.keys() - templates.keys():
        say(f"{relations}: skipping {sum(counts[name] for name in unknown)} rows with no template.")
    if strays := sum(source not in terms or target not in terms for source, _, target in rows):
        say(f"{relations}: skipping {strays} rows with an id that is not in {concepts}.")
    usable = defaultdict(list)
    for source, relation, target in rows:
        if relation in templates and counts[relation] > min_relation_count and terms.get(target):
            usable[source].append((relation, target))

    pick = random.Random(seed).choice
    pairs = []
    for concept, links in usable.items():
        for x in terms.get(concept, ()):
            relation, target = pick(links)
            template, y = pick(templates[relation]), pick(terms[target])
            first, second = (
                fill(template[language], language, x=x[side], y=y[side])
                for side, language in enumerate(languages)
            )
            pairs.append((first, second))
    if not pairs:
        raise MtmError(
            f"{relations} gives no sentence: no relation with a template joins two translated "
            f"concepts and occurs more than min_relation_count ({min_relation_count}) times."
        )
    return pairs


def _term_pairs(concepts: str | Path, languages: Languages) -> dict[str, list[Pair]]:
    terms: dict[str, list[Pair]] = defaultdict(list)
    for concept, source, target in read_columns(concepts, ["id", *languages]):
        terms[concept] += product(synonyms(source), synonyms(target))
    return terms
