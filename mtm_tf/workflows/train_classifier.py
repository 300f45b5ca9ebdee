"""Fine-tuning a classifier: a run's settings, data and folder."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtm_tf.config.adaptation import ClassifierConfig
from mtm_tf.data.held_out import train_and_dev
from mtm_tf.errors import MtmError
from mtm_tf.files import fingerprint, locked, write_json
from mtm_tf.formats.labelled import Columns, Examples, by_label
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.rewards.tasks import Classification, regression
from mtm_tf.terminal import load_tensorflow
from mtm_tf.training.cluster import require_one_machine
from mtm_tf.workflows.run_folder import claim, refuse_foreign_folder

if TYPE_CHECKING:
    import tensorflow as tf


def train_classifier(
    init: str | Path,
    examples: Examples,
    *,
    out: str | Path,
    dev: Examples | None = None,
    settings: Mapping[str, Any] | None = None,
    strategy: "tf.distribute.Strategy | None" = None,
) -> dict[str, Any]:
    """Fine-tunes the BERT-family model `init` in `out`, or resumes, and gives the run's summary.

    train_classifier("hf://google-bert/bert-base-uncased", "tweets.csv", out="runs/sentiment")
    """
    out, config = Path(out), ClassifierConfig.resolve(settings or {})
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

    refuse_foreign_folder(out)
    identity = {
        "config": config.model_dump(),
        "data": fingerprint(train, held_out),
        "starting_model": checkpoint.fingerprint(),
    }
    with locked(out):
        if summary := claim(out, identity):
            return summary

        load_tensorflow()
        from mtm_tf.training.labelling import fine_tune

        summary = fine_tune(checkpoint, task, train, held_out, config, out, strategy)
        write_json(out / "summary.json", summary)
        shutil.rmtree(out / "checkpoints")
    return summary
