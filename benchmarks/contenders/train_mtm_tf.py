"""Our training step, built and run as `mtm train` does it."""

from pathlib import Path

import tensorflow as tf
from harness import read_job, time_training

from mtm_tf.config.schema import RunConfig
from mtm_tf.data.batches import BATCH_SPEC, Batch, pad_batch
from mtm_tf.data.subwords import Subwords
from mtm_tf.data.vocabulary import Vocabulary
from mtm_tf.training.distribution import default_strategy, distributed
from mtm_tf.training.supervised import build_trainer

job = read_job()
subwords = Subwords(Vocabulary(Path(job["subwords"]).read_bytes()))
trainer = build_trainer(RunConfig.resolve(job["config"]), subwords)
step = distributed(trainer.train_step, default_strategy(), BATCH_SPEC)


def collate(sources: list[list[int]], targets: list[list[int]]) -> Batch:
    source, target = (tf.ragged.constant(side)[:, :-1] for side in (sources, targets))
    return pad_batch(source, target, subwords)


time_training(
    job, "mtm_tf", trainer.model.count_params(), collate, lambda batch: float(step(batch)["loss"])
)
