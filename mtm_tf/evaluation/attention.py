"""Where a translator looks in the source as it writes each subword."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from matplotlib.figure import Figure

from mtm_tf.errors import MtmError
from mtm_tf.formats.writing import open_output
from mtm_tf.text.vocabulary import Numbering
from mtm_tf.translation.translator import Translator

_MOST_SENTENCES = 5
_INCHES_A_TOKEN, _MARGIN_INCHES = 0.22, 2.0


class Alignment(NamedTuple):
    source: list[str]
    target: list[str]
    weights: np.ndarray  # [target, source]; a Transformer's are its last layer's mean


def alignments(translator: Translator, text: str, **search: Any) -> list[Alignment]:
    """One for each sentence, of the model's own best translation."""
    config = translator.card.search.replace(**search)
    subwords, model = translator.subwords, translator.model
    texts = tf.constant([text])
    if not 0 < translator.graph.prepare(texts, config)[0].nrows() <= _MOST_SENTENCES:
        raise MtmError(f"Give from 1 to {_MOST_SENTENCES} sentences with words to translate.")
    found, results = translator.graph.search_texts(texts, [config.seed, 0], config), []
    source_names, target_names = _names(subwords.source.numbering), _names(subwords.numbering)
    for row, (tokens, length, _) in enumerate(zip(*found.hypotheses, strict=True)):
        source, mask = subwords.pad_source(found.source[row : row + 1])
        target = tokens[0, : length[0]].numpy().tolist()
        encoded = model.encode(source, mask)
        state, weights = model.initial_state(encoded), []
        for position, previous in enumerate([subwords.start_id, *target]):
            _, attention, state = model.step(
                tf.constant([previous]), tf.constant(position), state, encoded
            )
            weights.append(attention[0])
        read, written = source_names[source[0].numpy()], target_names[[*target, subwords.end_id]]
        results.append(Alignment(list(read), list(written), np.array(weights)))
    return results


def _names(numbering: Numbering) -> np.ndarray:
    names = np.array(numbering.pieces, object)
    names[numbering.end_id] = "<end>"
    return names


def plot(found: list[Alignment], path: Path) -> None:
    """Writes a PNG file."""
    heights = [_MARGIN_INCHES + _INCHES_A_TOKEN * len(each.target) for each in found]
    width = 2 * _MARGIN_INCHES + _INCHES_A_TOKEN * max(len(each.source) for each in found)
    figure = Figure((width, sum(heights)), layout="compressed")
    panels = figure.subplots(len(found), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (source, target, weights) in zip(panels, found, strict=True):
        image = axes.imshow(weights, cmap="Blues", vmin=0, vmax=1)
        # Dollar signs would start a formula.
        axes.set_xticks(range(len(source)), source, rotation=90, parse_math=False)
        axes.set_yticks(range(len(target)), target, parse_math=False)
        axes.set(xlabel="source", ylabel="translation")
        figure.colorbar(image, ax=axes, label="attention")
    with open_output(path) as file:
        figure.savefig(file, format="png", dpi=110, bbox_inches="tight")
