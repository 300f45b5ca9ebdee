"""Our training step, built and run as `mtm train` does it."""

from pathlib import Path

import tensorflow as tf
from harness import read_job, time_training

from mtm_tf import Translator
from mtm_tf.config.schema import RunConfig, SearchConfig
from mtm_tf.data.batches import BATCH_SPEC, Batch, pad_batch
from mtm_tf.languages import Languages
from mtm_tf.search.hypotheses import Hypotheses, TokenRules
from mtm_tf.search.loop import search
from mtm_tf.text.subwords import Subwords
from mtm_tf.text.vocabulary import Vocabulary
from mtm_tf.training.optimizers import build_optimizer

job = read_job()
subwords = Subwords(Vocabulary(Path(job["subwords"]).read_bytes()))
config = RunConfig.resolve(job["config"])
trainer = Translator.untrained(config, subwords, Languages("eu", "es"))
trainer.compile(build_optimizer(config.training))


def collate(sources: list[list[int]], targets: list[list[int]]) -> Batch:
    source, target = (tf.ragged.constant(side)[:, :-1] for side in (sources, targets))
    return pad_batch(source, target, subwords)


def update(batch: Batch, rate: float) -> float:
    trainer.optimizer.learning_rate = rate
    return trainer.train_on_batch(batch)


@tf.function(input_signature=[BATCH_SPEC], autograph=False)
def greedy(batch: Batch) -> Hypotheses:
    model, mask = trainer.model, batch.source_mask
    encoded, limits = model.encode(batch.source, mask), 2 * tf.shape(mask)[1] + 10
    rules = TokenRules(subwords.start_id, subwords.end_id, subwords.banned, subwords.blank)
    state, limits = model.initial_state(encoded), tf.fill(tf.shape(mask)[:1], limits)
    return search(model.step, encoded, state, mask, limits, rules, SearchConfig(beam=1), [0, 0])


def translate(batch: Batch) -> list[list[int]]:
    tokens, lengths, _ = greedy(batch)
    return tf.RaggedTensor.from_tensor(tokens[:, 0], lengths[:, 0]).to_list()


time_training(job, "mtm_tf", trainer.model.count_params(), collate, update, translate)
