"""Adapting a translator to a classifier. Mistakes surface before TensorFlow loads."""

# So that a signature can be read without the late imports.
from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from mtm_tf.adaptation.job import Adaptation
from mtm_tf.config.adaptation import AdaptConfig
from mtm_tf.data.held_out import train_and_dev
from mtm_tf.errors import MtmError
from mtm_tf.files import fingerprint
from mtm_tf.formats.labelled import Columns, Examples
from mtm_tf.messages import say
from mtm_tf.pretrained import open_model
from mtm_tf.rewards.loading import AnyClassifier, load_classifier, one_or_several
from mtm_tf.rewards.meter import Meter, MeteredClassifier
from mtm_tf.rewards.predictions import Classifier
from mtm_tf.startup import load_tensorflow
from mtm_tf.workflows.run_folder import RunFolder, Summary

if TYPE_CHECKING:
    import keras
    import tensorflow as tf

    from mtm_tf.translation.translator import Translator


def adapt(
    translator: Translator | str | Path,
    reward: AnyClassifier | Sequence[AnyClassifier],
    examples: Examples,
    *,
    dev: Examples | None = None,
    out: str | Path | None = None,
    source_lang: str | None = None,
    labels: Sequence[str] | None = None,
    logits: bool | None = None,
    recipe: str = "default",
    settings: Mapping[str, Any] | None = None,
    max_calls: int | None = None,
    cache: str | Path | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    strategy: tf.distribute.Strategy | None = None,
) -> Translator:
    """Gives a new translator, whose output a frozen classifier labels better.

    Example:
        adapt(Translator.load("runs/de-en"), "service.yaml", "tweets.csv", out="runs/mine")

    Args:
        translator: The starting model or its location. It is left as it is.
        reward: The classifier: whatever `ClassifierReward` takes, or a `ClassifierReward`. With a
            list of them, the reward is the mean of theirs.
        examples: A labelled table or other location, or `(text, label)` pairs.
        dev: Likewise. By default, some of `examples` are held out.
        out: A folder that stores the run, and from which the same call resumes it.
        source_lang: For a pretrained model that knows several languages.
        labels: As in `ClassifierReward`.
        logits: As in `ClassifierReward`.
        recipe: `default`, `faithful` or `paper`.
        settings: Changes to the recipe, such as `{"policy.epochs": 3}`.
        max_calls: The most texts to send, to all classifiers together.
        cache: A file of its answers, to share between runs.
        callbacks: Keras callbacks. Each phase is a `fit`, with an epoch for each evaluation.
        strategy: By default, all GPUs of this machine.
    """
    if isinstance(translator, str | Path):
        start = open_model(translator, source_lang)
    else:
        start = translator.snapshot()
    config = AdaptConfig.load(recipe, settings or {})
    has_format = labels is not None or logits is not None
    classifiers = [
        load_classifier(each, labels, logits) if callable(each) or has_format else each
        for each in one_or_several(reward)
    ]
    name = str(examples) if isinstance(examples, str | Path) else "examples"
    job = Adaptation(start, classifiers, *train_and_dev(examples, dev, Columns()), config, name)
    with nullcontext(out) if out else TemporaryDirectory() as folder:
        run_adaptation(job, Path(folder), max_calls, cache, callbacks, strategy)
        from mtm_tf.translation.translator import Translator

        return Translator.load(folder)


def run_adaptation(
    job: Adaptation,
    out: Path,
    max_calls: int | None = None,
    cache: str | Path | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    strategy: tf.distribute.Strategy | None = None,
) -> Summary:
    """Adapts in `out`, or resumes there."""
    say(job.plan(max_calls))
    classifiers = _load_different(job.classifiers)
    with RunFolder.open(out, "--model") as folder:
        identities = _identities(classifiers, folder.begun_run().get("classifier"))
        identity = {
            "config": job.config.model_dump(),
            "data": fingerprint(job.train, job.dev),
            "starting_model": job.start.fingerprint(),
            "classifier": " ".join(sorted(identities)),
        }
        if cache:
            # There, a former identity may hold another classifier's answers.
            identities = [classifier.identity for classifier in classifiers]

        def work() -> Summary:
            load_tensorflow()
            from mtm_tf.adaptation.phases import Phases

            answers = Path(cache or out / "answers.sqlite")
            with closing(Meter(answers, fingerprint(identity), max_calls)) as meter:
                metered = [
                    MeteredClassifier(classifier, meter, its_identity)
                    for classifier, its_identity in zip(classifiers, identities, strict=True)
                ]
                return Phases(job, metered, out, strategy, callbacks or ()).run()

        summary = folder.complete(identity, work)
        if not summary["capped"]:
            shutil.rmtree(out / "checkpoints", ignore_errors=True)
    return summary


def _load_different(given: Sequence[AnyClassifier]) -> list[Classifier]:
    by_identity: dict[str, Classifier] = {}
    for classifier in map(load_classifier, given):
        if same := by_identity.get(classifier.identity):
            raise MtmError(f"{same.name} and {classifier.name} are the same classifier.")
        by_identity[classifier.identity] = classifier
    return list(by_identity.values())


def _identities(classifiers: Sequence[Classifier], in_begun_run: str | None) -> list[str]:
    """A run that began under its classifier's former identity goes on under it."""
    if in_begun_run and [each.former_identity for each in classifiers] == [in_begun_run]:
        return [in_begun_run]
    return [classifier.identity for classifier in classifiers]
