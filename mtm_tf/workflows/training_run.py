"""The work of a training run, once its data and settings are known."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mtm_tf.config.schema import RunConfig
from mtm_tf.data.prepare import PreparedData
from mtm_tf.files import atomic, fingerprint
from mtm_tf.languages import Languages
from mtm_tf.messages import say, warn
from mtm_tf.pretrained.starting_point import StartingPoint
from mtm_tf.startup import load_tensorflow
from mtm_tf.storage.folder import ModelFolder
from mtm_tf.storage.readme import Provenance, short_name, write_readme
from mtm_tf.storage.source import ModelSource
from mtm_tf.storage.tensors import Weights
from mtm_tf.text.lexicon import Lexicon
from mtm_tf.text.names import sides_without_names
from mtm_tf.text.vocabulary import Vocabulary
from mtm_tf.training.cluster import this_worker
from mtm_tf.training.state import RunState
from mtm_tf.workflows.run_folder import Summary

if TYPE_CHECKING:
    import keras
    import tensorflow as tf

    from mtm_tf.training.resumable import ResumableFit


_DEV_BATCH_PAIRS = 64


class _Choice(NamedTuple):
    steps: list[int]
    score: float
    weights: Weights


@dataclass(frozen=True)
class TrainingRun:
    data: PreparedData
    languages: Languages
    config: RunConfig
    start: ModelSource | None
    falls_back: bool
    lexicon: Lexicon | None
    out: Path

    def identity(self) -> dict[str, Any]:
        return {
            "languages": list(self.languages),
            "config": self.config.model_dump(),
            "data": self.data.fingerprint,
            "starting_model": self.start.fingerprint() if self.start else None,
            "lexicon": fingerprint(self.lexicon.model_dump()) if self.lexicon else None,
        }

    def fit(
        self,
        callbacks: Sequence[keras.callbacks.Callback],
        strategy: tf.distribute.Strategy | None,
    ) -> Summary:
        load_tensorflow()
        from mtm_tf.data.stream import training_batches
        from mtm_tf.devices import announce_devices
        from mtm_tf.evaluation.metrics import quick_scores
        from mtm_tf.text.subwords import Subwords
        from mtm_tf.training.checkpoints import Checkpoints
        from mtm_tf.training.inputs import as_batches
        from mtm_tf.training.resumable import ResumableFit
        from mtm_tf.translation.translator import Translator

        announce_devices(strategy := strategy or any_strategy())
        config, training, worker = self.config, self.config.training, this_worker()
        checkpoints = Checkpoints(self.out / "checkpoints")
        subwords = Subwords(self._vocabulary(has_begun=bool(checkpoints.stored())))
        with strategy.scope():
            translator = Translator.untrained(config, subwords, self.languages)
        point = self.start and StartingPoint.load_into(
            translator.model, self.start, config.lora_rank
        )
        first_weights = translator.model.get_trained_weights() if self.start else {}

        # Dev data is scored by a plain float32 copy on one device: the model as users will load it.
        in_float32 = config.replace(training={"precision": "float32"})
        copy = Translator.untrained(in_float32, subwords, self.languages)
        sources, references = map(list, zip(*self.data.dev, strict=True))

        def score() -> dict[str, float]:
            copy.model.set_named_weights(translator.model.get_named_weights())
            outputs = copy.translate(sources, beam=1, n_best=1, keep_numbers=False)
            return quick_scores(outputs, references)

        def save(name: str, weights: Weights) -> None:
            write = point.write if point else ModelFolder.write
            write(self.out / name, translator.card, weights, subwords.vocabulary)

        starting = None
        if self.start and self.falls_back:
            starting = _Choice([0], score()[training.dev_metric], first_weights)
            say(f"The starting model's dev {training.dev_metric} is {starting.score:.1f}.")
            if worker.is_chief and not checkpoints.stored():
                save("best", first_weights)

        corpora = [corpus.part(*worker) for corpus in self.data.corpora]
        size = math.ceil(training.batch_size * training.accumulation / worker.workers)
        stream = corpora, subwords, size, training.batch_unit, config.seed
        run = ResumableFit(
            trainer=translator,
            config=training,
            batches_from=partial(training_batches, *stream, worker=worker.rank),
            score=score,
            metric=training.dev_metric,
            checkpoints=checkpoints,
            tensorboard=self.out / "tensorboard",
            settings=config,
            callbacks=callbacks,
            validation_data=as_batches(sources, references, _DEV_BATCH_PAIRS),
            save_best=partial(save, "best"),
            to_beat=starting.score if starting else -math.inf,
            unit="target_tokens",
        )
        count = sum(math.prod(weight.shape) for weight in translator.model.trainable_weights)
        say(f"Training {count:,} weights in {training.precision}; {len(sources)} dev pairs.")
        state, chosen = run.run(), None
        if worker.is_chief:
            best = _best_of(run, state, save, starting)
            chosen = {"steps": best.steps, run.metric: best.score}
            save("model", best.weights)
            write_readme(
                self.out / "model", translator.card, self._provenance(), {run.metric: best.score}
            )
        return {
            "steps": state.step,
            "target_tokens": state.target_tokens,
            "cleaning": [{"corpus": corpus.name, **corpus.counts} for corpus in self.data.corpora],
            "history": state.history,
            "chosen": chosen,
            **({"start": {run.metric: starting.score}} if starting else {}),
        }

    def _provenance(self) -> Provenance:
        data = [(short_name(corpus.name), corpus.checksum) for corpus in self.data.corpora]
        base = short_name(self.start.lasting_location() or self.start.name) if self.start else None
        return Provenance(base, [*data, ("dev", fingerprint(self.data.dev))])

    def _vocabulary(self, has_begun: bool) -> Vocabulary:
        from mtm_tf.text.subwords import MOST_PAIRS_TO_LEARN_FROM, Subwords

        path = self.out / "subwords.model"
        if self.start:
            vocabulary = self.start.vocabulary()
        elif has_begun:
            vocabulary = Vocabulary(path.read_bytes())
        else:
            sample = islice(self.data.pairs(), MOST_PAIRS_TO_LEARN_FROM)
            vocabulary = Subwords.learn(
                sides_without_names(sample), self.config.subwords
            ).vocabulary
            if this_worker().is_chief:
                with atomic(path) as draft:
                    draft.write_bytes(vocabulary.splitter)
        return replace(vocabulary, lexicon=self.lexicon or vocabulary.lexicon)


def _best_of(
    run: ResumableFit,
    state: RunState,
    save: Callable[[str, Weights], None],
    starting: _Choice | None,
) -> _Choice:
    """The best checkpoint, the average of the best few, or the starting model."""
    steps = state.ranked_steps(run.metric)[: run.config.average_best]
    score = max(entry[run.metric] for entry in state.history)
    best = _Choice(steps[:1], score, run.best_weights(state))
    if len(steps) > 1:
        averaged = run.checkpoints.average(steps)
        save("averaged", averaged)
        run.trainer.model.set_trained_weights(averaged)
        if (score := run.score()[run.metric]) > best.score:
            best = _Choice(sorted(steps), score, averaged)
    if starting is None:
        return best
    if best.score > starting.score:
        say(f"Dev {run.metric} went from {starting.score:.1f} to {best.score:.1f}.")
        return best
    warn(f"Nothing beat the starting model's {starting.score:.1f} on dev, so it is returned.")
    return starting


def any_strategy() -> tf.distribute.Strategy:
    load_tensorflow()
    from mtm_tf.training.distribution import default_strategy

    return default_strategy()
