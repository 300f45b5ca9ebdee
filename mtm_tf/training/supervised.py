"""Supervised training: builds the model, the trainer and the loop, and picks the final weights."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from mtm_tf.config.schema import RunConfig
from mtm_tf.data.batches import BATCH_SPEC, training_batches
from mtm_tf.data.prepare import PreparedData
from mtm_tf.evaluation.metrics import quick_scores
from mtm_tf.files import atomic, write_json
from mtm_tf.formats.lines import read_lines
from mtm_tf.languages import Languages
from mtm_tf.models import build_model
from mtm_tf.storage.folder import ModelCard, ModelFolder, Weights
from mtm_tf.terminal import say
from mtm_tf.text.lexicon import Lexicon
from mtm_tf.text.subwords import Subwords
from mtm_tf.text.vocabulary import Vocabulary
from mtm_tf.training.checkpoints import Checkpoints, RunState
from mtm_tf.training.cluster import this_worker
from mtm_tf.training.distribution import default_strategy, distributed
from mtm_tf.training.likelihood import LikelihoodTrainer
from mtm_tf.training.loop import TrainingLoop, tensorboard
from mtm_tf.training.optimizers import build_optimizer
from mtm_tf.translation.translator import Translator

_MOST_PAIRS_FOR_SUBWORDS = 1_000_000


def train_on(
    data: PreparedData,
    languages: Languages,
    config: RunConfig,
    start: ModelFolder | None,
    lexicon: Lexicon | None,
    out: Path,
    strategy: tf.distribute.Strategy | None,
) -> dict[str, Any]:
    strategy = strategy or default_strategy()
    training, worker = config.training, this_worker()
    is_chief = worker.is_chief
    checkpoints = Checkpoints(out / "checkpoints")
    vocabulary = (
        start.vocabulary() if start else _new_vocabulary(data, config, checkpoints, is_chief)
    )
    subwords = Subwords(replace(vocabulary, lexicon=lexicon or vocabulary.lexicon))
    with strategy.scope():
        trainer = build_trainer(config, subwords)
    if start:
        trainer.model.set_named_weights(start.weights())

    # Dev data is scored by a float32 copy on one device: the model as users will load it.
    card = ModelCard(
        source_lang=languages.source,
        target_lang=languages.target,
        model=config.model,
        search=config.search,
    )
    translator = Translator(build_model(config.model, subwords.size), subwords, card)
    sources, references = zip(*data.dev, strict=True)

    def score(weights: Weights) -> dict[str, float]:
        translator.model.set_named_weights(weights)
        return quick_scores(
            translator.translate(sources, beam=1, n_best=1, keep_numbers=False), references
        )

    def save(name: str, weights: Weights) -> None:
        ModelFolder.write(out / name, card, weights, subwords.vocabulary)

    corpora = [corpus.part(*worker) for corpus in data.corpora]
    size = math.ceil(training.batch_size * training.accumulation / worker.workers)
    update = distributed(trainer.train_step, strategy, BATCH_SPEC)
    loop = TrainingLoop(
        trainer=trainer,
        step=lambda batch: {**update(batch), "target_tokens": np.count_nonzero(batch.target_mask)},
        batches_from=partial(
            training_batches,
            corpora,
            subwords,
            size,
            training.batch_unit,
            config.seed + worker.rank,
        ),
        score=score,
        metric=training.dev_metric,
        save_best=partial(save, "best"),
        checkpoints=checkpoints,
        config=training,
        is_chief=is_chief,
    )
    count = trainer.model.count_params()
    say(f"Training {count:,} weights in {training.precision}; {len(data.dev)} dev pairs.")
    with tensorboard(out / "tensorboard" if is_chief else None, config):
        state = loop.run()
    summary = {
        "steps": state.step,
        "target_tokens": state.target_tokens,
        "cleaning": [{"corpus": corpus.name, **corpus.counts} for corpus in data.corpora],
        "history": state.history,
    }
    if is_chief:
        summary["chosen"] = _choose_final(loop, state, save)
        write_json(out / "summary.json", summary)
    return summary


def build_trainer(config: RunConfig, subwords: Subwords) -> LikelihoodTrainer:
    """A compiled trainer around a new model."""
    training, usual_policy = config.training, keras.config.dtype_policy()
    keras.utils.set_random_seed(config.seed)
    keras.config.set_dtype_policy(training.precision)
    try:
        model = build_model(config.model, subwords.size)
        trainer = LikelihoodTrainer(
            model, subwords.start_id, training.label_smoothing, training.accumulation, config.seed
        )
    finally:
        keras.config.set_dtype_policy(usual_policy)
    trainer.compile(build_optimizer(training))
    return trainer


def _new_vocabulary(
    data: PreparedData, config: RunConfig, checkpoints: Checkpoints, is_chief: bool
) -> Vocabulary:
    path = checkpoints.folder.with_name("subwords.model")
    if checkpoints.stored():
        return Vocabulary(path.read_bytes())
    # Shard by shard across the corpora, so that the first lines are a fair sample of them all.
    shards = zip(*(corpus.shards for corpus in data.corpora), strict=True)
    lines = (line for group in shards for shard in group for line in read_lines(shard))
    sample = islice(lines, _MOST_PAIRS_FOR_SUBWORDS)
    subwords = Subwords.learn(
        (side for line in sample for side in line.split("\t")), config.subwords
    )
    if is_chief:
        with atomic(path) as draft:
            draft.write_bytes(subwords.vocabulary.splitter)
    return subwords.vocabulary


def _choose_final(
    loop: TrainingLoop, state: RunState, save: Callable[[str, Weights], None]
) -> dict[str, Any]:
    """Saves the best checkpoint as the run's model, or the averaged one if it scores more."""
    metric = loop.config.dev_metric
    steps = state.ranked_steps(metric)[: loop.config.average_best]
    best = max(entry[metric] for entry in state.history)
    chosen, weights = {"steps": steps[:1], metric: best}, loop.best_weights(state)
    if len(steps) > 1:
        averaged = loop.checkpoints.average(steps)
        save("averaged", averaged)
        if (score := loop.score(averaged)[metric]) > best:
            chosen, weights = {"steps": sorted(steps), metric: score}, averaged
    save("model", weights)
    return chosen
