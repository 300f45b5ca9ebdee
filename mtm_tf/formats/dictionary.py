"""Dictionary entries as training pairs."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from mtm_tf.errors import MtmError
from mtm_tf.formats.pairs import Pair, read_pairs
from mtm_tf.languages import Languages


def synonyms(cell: str) -> list[str]:
    """The terms in a cell such as `gorako|okada`."""
    return [term.strip() for term in cell.split("|") if term.strip()]


def dictionary_pairs(locations: Sequence[str | Path], languages: Languages) -> list[Pair]:
    """Every source term of an entry with every target term, each pair once."""
    entries = (entry for location in locations for entry in read_pairs(location, languages))
    pairs = (
        pair for source, target in entries for pair in product(synonyms(source), synonyms(target))
    )
    if distinct := list(dict.fromkeys(pairs)):
        return distinct
    raise MtmError(f"No entry in {', '.join(map(str, locations))} has a term on both sides.")
