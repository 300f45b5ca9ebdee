"""From foreign text to a label: translate, then ask the English classifier."""

# So that a signature can be read without the late imports.
from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from mtm_tf.errors import MtmError
from mtm_tf.formats.lines import checked_texts, chunks
from mtm_tf.rewards.loading import AnyClassifier, load_classifier, one_or_several
from mtm_tf.rewards.predictions import (
    Classifier,
    Prediction,
    likely_labels,
    mean_prediction,
    require_value,
    top_label,
)
from mtm_tf.text.links import without_links

if TYPE_CHECKING:
    from mtm_tf.translation.translator import Translator

_CHUNK_TEXTS = 512


class Labelled(NamedTuple):
    # A regression's is its value, and a multi-label classifier's is a list. Blank text has none.
    label: str | float | list[str] | None
    probabilities: dict[str, float]
    translation: str


def classify(
    texts: Iterable[str],
    classifier: AnyClassifier | Sequence[AnyClassifier],
    translator: Translator | None = None,
    *,
    labels: Sequence[str] | None = None,
    logits: bool | None = None,
    **search: Any,
) -> Iterator[Any]:
    """Yields each text's `label`, its `probabilities` and the `translation` that was classified.

    Example:
        for result in classify(tweets, "service.yaml", Translator.load("runs/de-en")):
            print(result.label)

    Args:
        texts: In the translator's source language, or in English without a translator.
        classifier: Whatever `ClassifierReward` takes, or a `ClassifierReward`. With a list of
            them, each text is translated once and yields a list, with a result for each.
        translator: Puts the texts into English first.
        labels: As in `ClassifierReward`.
        logits: As in `ClassifierReward`.
        **search: Search settings. With `n_best`, it averages over that many translations.
    """
    classifiers = [load_classifier(each, labels, logits) for each in one_or_several(classifier)]
    if translator is None:
        if search:
            raise MtmError(f"{', '.join(search)} can only be set together with a translator.")
        versions: Iterable[list[str]] = ([text] for text in checked_texts(texts))
    else:
        versions = ([text for text, _ in found] for found in translator.candidates(texts, **search))
    for chunk in chunks(versions, _CHUNK_TEXTS):
        shown = [list(filter(None, map(without_links, translations))) for translations in chunk]
        by_classifier = [_mean_predictions(each, shown) for each in classifiers]
        for (best, *_), *predictions in zip(chunk, *by_classifier, strict=True):
            results = [
                _labelled(*each, best) for each in zip(classifiers, predictions, strict=True)
            ]
            yield results if isinstance(classifier, list | tuple) else results[0]


def _labelled(classifier: Classifier, prediction: Prediction, translation: str) -> Labelled:
    is_set = classifier.multi_label and prediction
    label = likely_labels(prediction) if is_set else top_label(prediction)
    return Labelled(label, prediction if isinstance(prediction, dict) else {}, translation)


def _mean_predictions(classifier: Classifier, groups: list[list[str]]) -> list[Prediction]:
    # A service may charge by the text, so repeats are sent once.
    distinct = list(dict.fromkeys(text for group in groups for text in group))
    answers = classifier(distinct) if distinct else []
    if any(isinstance(answer, float) for answer in answers):
        # A regression's first answers may all have been whole, and so read as class numbers.
        answers = list(map(require_value, answers))
    predictions = dict(zip(distinct, answers, strict=True))
    return [mean_prediction([predictions[text] for text in group]) for group in groups]
