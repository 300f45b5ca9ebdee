"""Fine-tuning a classifier. Mistakes surface before TensorFlow loads."""

# So that a signature can be read without the late imports.
from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtm_tf.config.adaptation import ClassifierConfig
from mtm_tf.data.held_out import train_and_dev
from mtm_tf.errors import MtmError
from mtm_tf.files import fingerprint
from mtm_tf.formats.labelled import Columns, Example, Examples, by_label, label_key
from mtm_tf.pretrained.bert_families import family_of
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.rewards.scores import ScoreFormat
from mtm_tf.rewards.tasks import Classification, Task, regression
from mtm_tf.startup import load_tensorflow
from mtm_tf.text.links import without_links
from mtm_tf.training.cluster import require_one_machine
from mtm_tf.workflows.run_folder import RunFolder, Summary

if TYPE_CHECKING:
    import keras
    import tensorflow as tf


def train_classifier(
    init: str | Path,
    examples: Examples,
    *,
    out: str | Path,
    dev: Examples | None = None,
    settings: Mapping[str, Any] | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    strategy: tf.distribute.Strategy | None = None,
) -> Summary:
    """Fine-tunes a BERT-family model as a classifier, and gives the run's summary.

    Example:
        train_classifier("hf://google-bert/bert-base-uncased", "english.csv", out="runs/sentiment")

    Args:
        init: `hf://ID`, or a folder that transformers wrote.
        examples: A labelled table or other location, or `(text, label)` pairs.
        out: A folder that stores the run, and from which the same call resumes it.
        dev: Like `examples`. By default, some of those are held out.
        settings: Such as `{"regression": True}` or `{"training.epochs": 3}`.
        callbacks: Keras callbacks. The `fit` has an epoch for each evaluation.
        strategy: By default, all GPUs of this machine.
    """
    config = ClassifierConfig.resolve(settings or {})
    require_one_machine()
    train, held_out = train_and_dev(examples, dev, Columns())
    labels = tuple(by_label(train + held_out))
    if not config.regression and len(labels) > len(train) / 2:
        raise MtmError(
            f"{len(train)} texts have {len(labels)} different labels. Check the label column, or "
            "ask for a regression."
        )
    task = regression(train) if config.regression else Classification(labels)
    if (checkpoint := Checkpoint.find(init)) is None:
        raise MtmError(f"{init} is neither hf://ID nor a folder that transformers wrote.")
    family_of(checkpoint)

    identity = {
        "config": config.model_dump(),
        "data": fingerprint(train, held_out),
        "starting_model": checkpoint.fingerprint(),
    }
    with RunFolder.open(out) as folder:
        work = partial(_fit, checkpoint, task, train, held_out, config, folder.path)
        summary = folder.complete(identity, lambda: work(callbacks or (), strategy))
        shutil.rmtree(folder.path / "checkpoints", ignore_errors=True)
    return summary


def _fit(
    checkpoint: Checkpoint,
    task: Task,
    train: list[Example],
    dev: list[Example],
    config: ClassifierConfig,
    out: Path,
    callbacks: Sequence[keras.callbacks.Callback],
    strategy: tf.distribute.Strategy | None,
) -> Summary:
    """Writes the best model on `dev` to `out`."""
    load_tensorflow()
    from mtm_tf.data.labelled import labelled_dataset, labelled_stream
    from mtm_tf.devices import announce_devices
    from mtm_tf.evaluation.labels import label_score, metric_name
    from mtm_tf.pretrained.bert_files import load_text_model, save_text_model
    from mtm_tf.rewards.model import BertClassifier
    from mtm_tf.training.checkpoints import Checkpoints
    from mtm_tf.training.classifier import ClassifierTrainer
    from mtm_tf.training.distribution import default_strategy
    from mtm_tf.training.resumable import ResumableFit

    announce_devices(strategy := strategy or default_strategy())
    has_classes, metric = isinstance(task, Classification), metric_name(task)
    labels = task.labels if has_classes else ()
    # A head for the same labels is a better start than a new one.
    keeps_head = "id2label" in checkpoint.config and (
        sorted(map(label_key, checkpoint.labels())) == sorted(labels)
    )
    with strategy.scope():
        model = load_text_model(checkpoint, None if keeps_head else labels, config.seed)
    trainer = ClassifierTrainer(model, config.training.accumulation)
    classifier = BertClassifier(model, checkpoint.name, ScoreFormat(), checkpoint.fingerprint)
    dev_texts, dev_labels = zip(*map(_as_classified, dev), strict=True)
    size = config.training.texts_per_step

    def batches_from(position: Any) -> tf.data.Dataset:
        stream = labelled_stream(train, size, has_classes, config.seed, position, _as_classified)
        return stream.map(lambda batch, after: (trainer.make_batch(*batch), after))

    run = ResumableFit(
        trainer=trainer,
        config=config.training.schedule(len(train)),
        batches_from=batches_from,
        score=lambda: {metric: label_score(task, classifier(dev_texts), dev_labels)},
        metric=metric,
        checkpoints=Checkpoints(out / "checkpoints"),
        tensorboard=out / "tensorboard",
        settings=config,
        callbacks=callbacks,
        validation_data=labelled_dataset(map(_as_classified, dev), size).map(trainer.make_batch),
    )
    state = run.run()
    model.set_trained_weights(run.best_weights(state))
    # One may be there if a crash came just before the summary.
    shutil.rmtree(out / "model", ignore_errors=True)
    save_text_model(model, checkpoint, out / "model")
    return {"chosen": max(state.history, key=lambda entry: entry[metric]), "history": state.history}


def _as_classified(example: Example) -> tuple[str, str]:
    return without_links(example.text), example.label
