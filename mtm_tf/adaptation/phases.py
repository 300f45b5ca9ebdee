"""An adaptation's two phases, the warm start and the policy gradient, and the choice among them."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from mtm_tf import objectives
from mtm_tf.adaptation.anchor import Anchor
from mtm_tf.adaptation.budget import CallBudget
from mtm_tf.adaptation.guard import DevScorer, mean_scores
from mtm_tf.adaptation.job import Adaptation
from mtm_tf.adaptation.policy import PolicyTrainer
from mtm_tf.adaptation.warm_start import WarmStart
from mtm_tf.config.adaptation import EpochTraining
from mtm_tf.data.batches import Position
from mtm_tf.data.labelled import labelled_stream
from mtm_tf.devices import announce_devices, give_back_memory
from mtm_tf.evaluation.labels import metric_name
from mtm_tf.files import fingerprint
from mtm_tf.messages import say, warn
from mtm_tf.models import build_model
from mtm_tf.models.seq2seq import Seq2Seq
from mtm_tf.pretrained.starting_point import StartingPoint
from mtm_tf.rewards.mean import MeanReward
from mtm_tf.rewards.meter import MeteredClassifier
from mtm_tf.rewards.tasks import Classification, infer_task
from mtm_tf.storage.card import AdaptedTo, ModelCard
from mtm_tf.storage.readme import Provenance, short_name, write_readme
from mtm_tf.storage.tensors import Weights
from mtm_tf.text.links import without_links
from mtm_tf.training.checkpoints import Checkpoints
from mtm_tf.training.distribution import default_strategy
from mtm_tf.training.loop import Logs
from mtm_tf.training.resumable import ResumableFit
from mtm_tf.training.trainer import Trainer
from mtm_tf.translation.translator import Translator

_TEXTS_FOR_KL = 8
# A larger network takes each batch in slices, which bounds the memory of its backward pass.
_WEIGHTS_FOR_A_WHOLE_BATCH = 80e6


class _Outcome(NamedTuple):
    """A phase's best model."""

    phase: str
    card: ModelCard
    weights: Weights
    scores: Logs


class Phases:
    """Scores the starting model as it is made."""

    def __init__(
        self,
        job: Adaptation,
        classifiers: Sequence[MeteredClassifier],
        out: Path,
        strategy: tf.distribute.Strategy | None,
        callbacks: Sequence[keras.callbacks.Callback],
    ) -> None:
        self._job, self._out, self._callbacks = job, out, callbacks
        self._classifier_names = " + ".join(classifier.name for classifier in classifiers)
        self._strategy = strategy or default_strategy()
        announce_devices(self._strategy)
        self._history: dict[str, list[Logs]] = {}
        self._capped = False

        self._frozen = Translator.from_source(job.start)
        self._card = job.start.card.replace(search={**job.config.search, "n_best": 1})
        self._dev_texts = [text for text, _ in job.dev]
        translations = self._frozen.translate(self._dev_texts, **dict(self._card.search))
        # A label's own name is the likeliest text to make a classifier say that label.
        probes = [*map(without_links, translations), *job.label_names()]
        tasks = [infer_task(job.train + job.dev, classifier(probes)) for classifier in classifiers]
        self._reward = MeanReward(classifiers, tasks)
        self._task, self._meter = self._reward.task, self._reward.meter
        self._scorers = [
            DevScorer(job.dev, translations, classifier, self._task, job.config)
            for classifier in classifiers
        ]
        give_back_memory()
        self._model = self._new_model()
        self._point = StartingPoint.load_into(self._model, job.start, job.config.lora_rank)
        self._frozen.model.share_equal_weights(self._model)
        weights = self._model.get_trained_weights()
        self._start = _Outcome("start", self._card, weights, self._dev_scores(translations))

    def run(self) -> dict[str, Any]:
        """Writes the chosen model, and gives the run's summary."""
        config = self._job.config
        best, whole_texts = self._start, config.whole_texts
        if config.warm_start.epochs:
            best = self._better(best, self._warm_start())
            if best is self._start:
                # The model is still a translator of sentences.
                whole_texts = False
            else:
                self._save("warm_start", best)
        if config.policy.epochs and not self._capped:
            best = self._better(best, self._policy_gradient(best.weights, whole_texts))
        self._save("model", best)
        self._report(best)
        return {
            "chosen": {"phase": best.phase, **best.scores},
            "start": self._start.scores,
            "calls": self._meter.calls,
            "capped": self._capped,
            "history": self._history,
        }

    def _dev_scores(self, translations: Sequence[str]) -> Logs:
        return mean_scores([scorer.scores(translations) for scorer in self._scorers], self._task)

    def _better(self, best: _Outcome, other: _Outcome | None) -> _Outcome:
        if other is None:
            return best
        if best is self._start and not self._job.config.guard:
            # Unguarded, the starting model is not in the running.
            return other
        to_beat = max(best.scores["selection_score"], 0)
        return other if other.scores["selection_score"] > to_beat else best

    def _warm_start(self) -> _Outcome | None:
        job, config = self._job, self._job.config.warm_start
        translator = self._trainee(self._start.weights, job.config.whole_texts)

        def reward(phrases: Sequence[str], label: str) -> np.ndarray:
            # The search for phrases leaves enough calls to score the model that learns them.
            with self._meter.reserving(job.calls_to_score_dev):
                return self._reward(phrases, phrases, [label] * len(phrases))

        warm = WarmStart(translator, reward, self._task, job.train, config)
        stream = partial(self._stream(config), shown_as=warm.as_pair)
        return self._fit(
            "warm_start", config, translator, translator, lambda at: warm.tokenized(stream(at))
        )

    def _policy_gradient(self, weights: Weights, whole_texts: bool) -> _Outcome | None:
        config, translator = self._job.config.policy, self._trainee(weights, whole_texts)
        trainer = PolicyTrainer(
            translator,
            _constant_reward if config.constant_reward else self._reward,
            objectives.named(config.objective, config.alpha),
            config.k,
            temperature=config.temperature,
            anchor=config.anchor,
            anchor_weight=config.anchor_weight,
            start=self._frozen,
            accumulation=self._slices(config),
            seed=self._job.config.seed,
        )
        start = translator.graph.as_policy(config.temperature, self._frozen.model)
        anchor = trainer.anchor or Anchor(start)
        texts = self._dev_texts[:_TEXTS_FOR_KL]

        def divergence() -> Logs:
            candidates, _ = trainer.sample(texts)
            return {"kl": float(anchor.log_ratios(candidates, len(texts)).mean())}

        return self._fit("policy", config, translator, trainer, self._stream(config), divergence)

    def _fit(
        self,
        phase: str,
        config: EpochTraining,
        translator: Translator,
        trainer: Trainer,
        batches_from: Callable[[Position], tf.data.Dataset],
        more_scores: Callable[[], Logs] | None = None,
    ) -> _Outcome | None:
        def score() -> Logs:
            scores = self._dev_scores(translator.translate(self._dev_texts))
            return {**scores, **(more_scores() if more_scores else {}), "calls": self._meter.calls}

        # Training always leaves enough calls to score what it has trained.
        budget = CallBudget(
            self._reward, self._meter.max_calls, reserve=self._job.calls_to_score_dev
        )
        run = ResumableFit(
            trainer=trainer,
            config=config.schedule(len(self._job.train)),
            batches_from=batches_from,
            score=score,
            metric="selection_score",
            checkpoints=Checkpoints(self._out / "checkpoints" / phase),
            tensorboard=self._out / "tensorboard" / phase,
            settings=self._job.config,
            callbacks=self._callbacks,
            before_scoring=[
                budget,
                keras.callbacks.LambdaCallback(
                    on_train_batch_begin=lambda batch, logs: give_back_memory()
                ),
            ],
        )
        say(f"{phase.replace('_', ' ').capitalize()}: {run.config.steps} steps.")
        state = run.run()
        self._history[phase], self._capped = state.history, budget.spent
        if not state.history:
            return None
        scores = max(state.history, key=lambda entry: entry["selection_score"])
        # Drift is from this run's start, which may itself have been adapted.
        earlier = self._card.purpose.drift_chrf if self._card.purpose else 100
        card = translator.card.replace(purpose={"drift_chrf": min(scores["drift_chrf"], earlier)})
        return _Outcome(phase, card, run.best_weights(state), scores)

    def _stream(self, config: EpochTraining) -> Callable[..., tf.data.Dataset]:
        balanced = isinstance(self._task, Classification)
        # The phases must not draw the same batches.
        seed = self._job.config.seed + (len(self._history) << 31)
        return partial(labelled_stream, self._job.train, config.texts_per_step, balanced, seed)

    def _slices(self, phase: EpochTraining) -> int:
        weights = self._frozen.model.count_params()
        return phase.accumulation * math.ceil(weights / _WEIGHTS_FOR_A_WHOLE_BATCH)

    def _new_model(self) -> Seq2Seq:
        config = self._card.model.replace(dropout=self._job.config.warm_start.dropout)
        with self._strategy.scope():
            model = build_model(config, self._frozen.subwords.size, seed=0)
        model.embedding.trainable = self._job.config.train_embeddings
        return model

    def _trainee(self, weights: Weights, whole_texts: bool) -> Translator:
        config = self._job.config
        self._model.set_trained_weights(weights)
        purpose = AdaptedTo(
            classifier=self._classifier_names, labels=self._task.labels, whole_texts=whole_texts
        )
        card = self._card.model_copy(update={"purpose": purpose})
        options = {"accumulation": self._slices(config.warm_start), "seed": config.seed}
        return Translator(self._model, self._frozen.subwords, card, None, **options)

    def _save(self, name: str, outcome: _Outcome) -> None:
        job, folder, metric = self._job, self._out / name, metric_name(self._task)
        self._point.write(folder, outcome.card, outcome.weights, self._frozen.subwords.vocabulary)
        data = [(short_name(job.data_name), fingerprint(job.train)), ("dev", fingerprint(job.dev))]
        provenance = Provenance(short_name(job.start.lasting_location() or job.start.name), data)
        write_readme(folder, outcome.card, provenance, {metric: outcome.scores[metric]})

    def _report(self, best: _Outcome) -> None:
        metric, calls = metric_name(self._task), self._meter.calls
        before, after = self._start.scores[metric], best.scores[metric]
        if best is self._start:
            warn(
                f"Nothing beat the starting model's dev {metric}, {before:.1f}, so it is returned."
            )
        else:
            say(f"Dev {metric} went from {before:.1f} to {after:.1f}, in {calls:,} calls.")
        if self._capped:
            warn("The cap on calls ended the run. The same command with a higher cap goes on.")


def _constant_reward(sources: list[str], translations: list[str], targets: list[Any]) -> np.ndarray:
    return np.ones(len(translations))
