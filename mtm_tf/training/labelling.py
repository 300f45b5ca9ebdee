"""The classifier's training step, and the loop around it."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import keras
import tensorflow as tf
from keras import ops

from mtm_tf.config.adaptation import ClassifierConfig
from mtm_tf.data.epochs import labelled_batches
from mtm_tf.evaluation.labels import label_score, metric_name
from mtm_tf.formats.labelled import Example, label_key, numbers
from mtm_tf.pretrained.bert import TextModel
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.rewards.model import ModelClassifier
from mtm_tf.rewards.tasks import Classification, Task
from mtm_tf.text.links import without_links
from mtm_tf.training.checkpoints import Checkpoints
from mtm_tf.training.distribution import default_strategy, distributed
from mtm_tf.training.loop import TrainingLoop, tensorboard
from mtm_tf.training.optimizers import build_optimizer
from mtm_tf.training.trainer import Trainer


class LabelledBatch(NamedTuple):
    ids: tf.Tensor  # [B, S]
    mask: tf.Tensor
    targets: tf.Tensor  # [B]: a label's index, or a regression's value


_MATRIX = tf.TensorSpec([None, None], tf.int32)
_SPEC = LabelledBatch(_MATRIX, _MATRIX, tf.TensorSpec([None], tf.float32))


class ClassifierTrainer(Trainer):
    """Descends the mean cross-entropy, or a regression's mean squared error."""

    def share_of_loss(
        self, part: LabelledBatch, batch: LabelledBatch, seed: tf.Tensor
    ) -> tf.Tensor:
        logits = self.model(part.ids, part.mask)
        if self.model.labels:
            losses = ops.sparse_categorical_crossentropy(part.targets, logits, from_logits=True)
        else:
            losses = ops.square(logits[:, 0] - part.targets)
        return ops.sum(losses) / ops.cast(ops.size(batch.targets), "float32")


def fine_tune(
    checkpoint: Checkpoint,
    task: Task,
    train: Sequence[Example],
    dev: Sequence[Example],
    config: ClassifierConfig,
    out: Path,
    strategy: tf.distribute.Strategy | None,
) -> dict[str, Any]:
    """Writes the best model on `dev` to `out`, and gives the run's summary."""
    strategy, schedule = strategy or default_strategy(), config.training.schedule(len(train))
    has_classes, metric = isinstance(task, Classification), metric_name(task)
    labels = task.labels if has_classes else ()
    # A head for the same labels is a better start than a new one.
    keeps_head = "id2label" in checkpoint.config and (
        sorted(map(label_key, checkpoint.labels())) == sorted(labels)
    )
    keras.utils.set_random_seed(config.seed)
    with strategy.scope():
        model = TextModel(checkpoint, None if keeps_head else labels)
        trainer = ClassifierTrainer(model, schedule.accumulation)
        trainer.compile(build_optimizer(schedule))
    update = distributed(trainer.train_step, strategy, _SPEC)
    classifier, order = ModelClassifier(model, checkpoint), list(map(label_key, model.labels))

    # Outside a graph, keras-nlp's tokenizers give lists.
    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    def encode(texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return model.pad(model.tokenize(texts))

    def step(examples: Sequence[Example]) -> dict[str, tf.Tensor]:
        ids, mask = encode(tf.constant([without_links(text) for text, _ in examples]))
        targets = [order.index(label) for _, label in examples] if order else numbers(examples)
        return update(LabelledBatch(ids, mask, tf.constant(targets, tf.float32)))

    def score(_: object) -> dict[str, float]:
        predictions = classifier([without_links(text) for text, _ in dev])
        return {metric: label_score(task, predictions, [label for _, label in dev])}

    size = config.training.texts_per_step
    loop = TrainingLoop(
        trainer=trainer,
        step=step,
        batches_from=partial(labelled_batches, train, size, has_classes, config.seed),
        score=score,
        metric=metric,
        checkpoints=Checkpoints(out / "checkpoints"),
        config=schedule,
    )
    with tensorboard(out / "tensorboard", config):
        state = loop.run()
    model.set_named_weights(loop.best_weights(state))
    # One may be there if a crash came just before the summary.
    shutil.rmtree(out / "model", ignore_errors=True)
    model.save(out / "model")
    return {"chosen": max(state.history, key=lambda entry: entry[metric]), "history": state.history}
