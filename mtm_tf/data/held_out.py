"""Dividing labelled texts between training and dev."""

from collections.abc import Sequence

from mtm_tf.data.cleaning import overlap_key, pair_hash
from mtm_tf.errors import MtmError
from mtm_tf.formats.labelled import Columns, Example, Examples, by_label, read_labelled

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 500


def train_and_dev(
    train: Examples, dev: Examples | None, columns: Columns
) -> tuple[list[Example], list[Example]]:
    """Reads both. No training text is also a dev text, and without `dev` some are held out."""
    examples = read_labelled(train, columns)
    held_out = _hold_out(examples) if dev is None else read_labelled(dev, columns)
    seen = {overlap_key(text) for text, _ in held_out}
    examples = [example for example in examples if overlap_key(example.text) not in seen]
    if len(by_label(examples)) < 2 or len(by_label(held_out)) < 2:
        raise MtmError(
            f"The {len(examples)} training texts and the {len(held_out)} dev texts must each have "
            "two different labels at least. A text in both counts only as dev."
        )
    return examples, held_out


def _hold_out(examples: Sequence[Example]) -> list[Example]:
    """Evenly spaced in the order of the labels, so that each label has its share."""
    ordered = sorted(set(examples), key=lambda example: (example.label, pair_hash(example)))
    spacing = round(1 / min(_HELD_OUT_SHARE, _MOST_HELD_OUT / len(ordered)))
    return ordered[spacing // 2 :: spacing]
