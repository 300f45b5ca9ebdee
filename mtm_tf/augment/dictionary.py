"""Dictionary entries as training pairs."""

from collections.abc import Iterable
from itertools import product
from pathlib import Path

from mtm_tf.data.pairs import Languages, Pair, read_pairs


def synonyms(cell: str) -> list[str]:
    """The terms in a cell such as `gorako|okada`."""
    return [term.strip() for term in cell.split("|") if term.strip()]


def dictionary_pairs(locations: Iterable[str | Path], languages: Languages) -> list[Pair]:
    """Every source term of an entry with every target term, each pair once."""
    entries = (entry for location in locations for entry in read_pairs(location, languages))
    pairs = (
        pair for source, target in entries for pair in product(synonyms(source), synonyms(target))
    )
    return list(dict.fromkeys(pairs))
