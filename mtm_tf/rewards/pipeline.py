"""From foreign text to a label: translate, then ask the English classifier."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from mtm_tf.errors import MtmError
from mtm_tf.formats.lines import checked_texts, chunks
from mtm_tf.rewards.loading import AnyClassifier, load_classifier
from mtm_tf.rewards.predictions import mean_prediction, top_label
from mtm_tf.text.links import without_links

if TYPE_CHECKING:
    from mtm_tf.translation.translator import Translator

_CHUNK_TEXTS = 512


class Labelled(NamedTuple):
    label: str | float | None  # a regression's value is its label; blank text has none
    probabilities: dict[str, float]
    translation: str


def classify(
    texts: Iterable[str],
    classifier: AnyClassifier,
    translator: "Translator | None" = None,
    *,
    labels: Sequence[str] | None = None,
    logits: bool | None = None,
    **search: Any,
) -> Iterator[Labelled]:
    """Yields each text's `label`, its `probabilities` and the `translation` that was classified.

    Example:
        for result in classify(tweets, "service.yaml", Translator.load("runs/de-en")):
            print(result.label)

    Args:
        texts: In the translator's source language, or in English without a translator.
        classifier: Whatever `ClassifierReward` takes, or a `ClassifierReward`.
        translator: Puts the texts into English first.
        labels: As in `ClassifierReward`.
        logits: As in `ClassifierReward`.
        **search: Search settings. With `n_best`, it averages over that many translations.
    """
    classifier = load_classifier(classifier, labels, logits)
    if translator is None:
        if search:
            raise MtmError(f"{', '.join(search)} can only be set together with a translator.")
        versions: Iterable[list[str]] = ([text] for text in checked_texts(texts))
    else:
        versions = ([text for text, _ in found] for found in translator.candidates(texts, **search))
    for chunk in chunks(versions, _CHUNK_TEXTS):
        shown = [list(filter(None, map(without_links, translations))) for translations in chunk]
        # A service may charge by the text, so repeats within a chunk are sent once.
        distinct = list(dict.fromkeys(text for group in shown for text in group))
        predictions = dict(zip(distinct, classifier(distinct) if distinct else [], strict=True))
        for (best, *_), group in zip(chunk, shown, strict=True):
            mean = mean_prediction([predictions[text] for text in group])
            yield Labelled(top_label(mean), mean if isinstance(mean, dict) else {}, best)
