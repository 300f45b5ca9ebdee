"""An adaptation's two phases, the warm start and the policy gradient, and the choice among them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import tensorflow as tf

from mtm_tf.adaptation.guard import DevScorer
from mtm_tf.adaptation.policy import PolicyTrainer
from mtm_tf.adaptation.warm_start import WarmStart
from mtm_tf.config.adaptation import EpochTraining
from mtm_tf.data.batches import BATCH_SPEC
from mtm_tf.data.epochs import labelled_batches
from mtm_tf.evaluation.labels import metric_name
from mtm_tf.formats.labelled import Example
from mtm_tf.models import build_model
from mtm_tf.rewards.meter import MeteredClassifier
from mtm_tf.rewards.reward import Reward
from mtm_tf.rewards.tasks import Classification, infer_task
from mtm_tf.storage.folder import AdaptedTo, ModelCard, ModelFolder, Weights
from mtm_tf.terminal import say
from mtm_tf.text.links import without_links
from mtm_tf.training.checkpoints import Checkpoints
from mtm_tf.training.distribution import default_strategy, distributed
from mtm_tf.training.likelihood import LikelihoodTrainer
from mtm_tf.training.loop import TrainingLoop, tensorboard
from mtm_tf.training.optimizers import build_optimizer
from mtm_tf.training.trainer import Trainer
from mtm_tf.translation.translator import Translator

if TYPE_CHECKING:
    from mtm_tf.workflows.adapt import Adaptation

_TEXTS_FOR_KL = 8


class _Outcome(NamedTuple):
    """A phase's best model."""

    phase: str
    card: ModelCard
    weights: Weights
    scores: dict[str, float]


def adapt_in_phases(
    job: "Adaptation", meter: MeteredClassifier, out: Path, strategy: tf.distribute.Strategy | None
) -> dict[str, Any]:
    """Writes the chosen model to `out`, and gives the run's summary."""
    phases, config = _Phases(job, meter, out, strategy or default_strategy()), job.config
    best, whole_texts = phases.start, config.whole_texts

    def improves(outcome: _Outcome | None) -> bool:
        if outcome is None:
            return False
        # Unguarded, the starting model is not in the running.
        bare = best is phases.start and not config.guard
        return bare or outcome.scores["merit"] > max(best.scores["merit"], 0)

    if config.warm_start.epochs:
        if improves(outcome := phases.warm_start()) and outcome:
            best = outcome
            phases.save("warm_start", best)
        else:
            # The model is still a translator of sentences.
            whole_texts = False
    if config.policy.epochs and not phases.capped:
        outcome = phases.policy_gradient(best.weights, whole_texts)
        best = outcome if improves(outcome) and outcome else best
    phases.save("model", best)

    metric = metric_name(phases.task)
    before, after = phases.start.scores[metric], best.scores[metric]
    if best is phases.start:
        say(f"Nothing beat the starting model's dev {metric} of {before:.1f}, so it is returned.")
    else:
        say(f"Dev {metric} went from {before:.1f} to {after:.1f}, in {meter.calls:,} calls.")
    if phases.capped:
        say("The cap on calls ended the run. The same command with a higher cap goes on.")
    return {
        "chosen": {"phase": best.phase, **best.scores},
        "start": phases.start.scores,
        "calls": meter.calls,
        "capped": phases.capped,
        "history": phases.history,
    }


class _Phases:
    def __init__(
        self,
        job: "Adaptation",
        meter: MeteredClassifier,
        out: Path,
        strategy: tf.distribute.Strategy,
    ) -> None:
        self._job, self._meter, self._out, self._strategy = job, meter, out, strategy
        self.history: dict[str, list[dict[str, float]]] = {}
        self.capped = False

        self._frozen = Translator.from_folder(job.start)
        self._card = job.start.card.replace(search={**job.config.search, "n_best": 1})
        self._dev_texts = [text for text, _ in job.dev]
        translations = self._frozen.translate(self._dev_texts, **dict(self._card.search))
        # A label's own name is the likeliest text to make a classifier say that label.
        answers = meter([*map(without_links, translations), *job.label_names()])
        self.task = infer_task(job.train + job.dev, answers)
        self._judge = DevScorer(job.dev, translations, meter, self.task, job.config)
        # Training always leaves enough calls to score what it has trained.
        self._reward = Reward(partial(meter, reserve=len(job.dev)), self.task)
        weights = self._frozen.model.get_named_weights()
        self.start = _Outcome("start", self._card, weights, self._judge.scores(translations))

    def warm_start(self) -> _Outcome | None:
        config = self._job.config.warm_start
        translator = self._trainee(self.start.weights, self._job.config.whole_texts)
        warm = WarmStart(translator, self._reward, self._job.train, config)
        with self._strategy.scope():
            trainer = LikelihoodTrainer(
                translator.model,
                translator.subwords.start_id,
                accumulation=config.accumulation,
                seed=self._job.config.seed,
            )
        update = distributed(trainer.train_step, self._strategy, BATCH_SPEC)

        def step(examples: Sequence[Example]) -> Mapping[str, Any]:
            batch = warm.batch(examples)
            return update(batch) if len(batch.source) else {"loss": 0.0}

        return self._run("warm_start", config, translator, trainer, step, dict)

    def policy_gradient(self, weights: Weights, whole_texts: bool) -> _Outcome | None:
        config, translator = self._job.config.policy, self._trainee(weights, whole_texts)
        start = Translator(self._frozen.model, translator.subwords, translator.card)
        reward = (lambda texts, _: np.ones(len(texts))) if config.constant_reward else self._reward
        with self._strategy.scope():
            trainer = PolicyTrainer(translator, reward, config, start, self._job.config.seed)

        def divergence() -> dict[str, float]:
            return {"kl": trainer.kl_from_start(self._dev_texts[:_TEXTS_FOR_KL])}

        def step(examples: Sequence[Example]) -> Mapping[str, Any]:
            texts, labels = zip(*examples, strict=True)
            return trainer.train_step((texts, labels))

        return self._run("policy", config, translator, trainer, step, divergence)

    def save(self, name: str, outcome: _Outcome) -> None:
        vocabulary = self._frozen.subwords.vocabulary
        ModelFolder.write(self._out / name, outcome.card, outcome.weights, vocabulary)

    @cached_property
    def _model(self) -> Any:
        config = self._card.model.replace(dropout=self._job.config.warm_start.dropout)
        with self._strategy.scope():
            model = build_model(config, self._frozen.subwords.size)
        model.embedding.trainable = self._job.config.train_embeddings
        return model

    def _trainee(self, weights: Weights, whole_texts: bool) -> Translator:
        self._model.set_named_weights(weights)
        purpose = AdaptedTo(
            classifier=self._meter.name, labels=self.task.labels, whole_texts=whole_texts
        )
        card = self._card.model_copy(update={"purpose": purpose})
        return Translator(self._model, self._frozen.subwords, card)

    def _run(
        self,
        phase: str,
        config: EpochTraining,
        translator: Translator,
        trainer: Trainer,
        step: Callable[[Any], Mapping[str, Any]],
        more_scores: Callable[[], dict[str, float]],
    ) -> _Outcome | None:
        job, schedule = self._job, config.schedule(len(self._job.train))
        with self._strategy.scope():
            trainer.compile(build_optimizer(schedule))

        def score(_: Weights) -> dict[str, float]:
            scores = self._judge.scores(translator.translate(self._dev_texts))
            return {**scores, **more_scores(), "calls": self._meter.calls}

        balanced = isinstance(self.task, Classification)
        # The phases must not draw the same batches.
        seed = job.config.seed + (len(self.history) << 31)
        loop = TrainingLoop(
            trainer=trainer,
            step=step,
            batches_from=partial(
                labelled_batches, job.train, config.texts_per_step, balanced, seed
            ),
            score=score,
            metric="merit",
            checkpoints=Checkpoints(self._out / "checkpoints" / phase),
            config=schedule,
        )
        say(f"{phase.replace('_', ' ').capitalize()}: {schedule.steps} steps.")
        with tensorboard(self._out / "tensorboard" / phase, job.config):
            state = loop.run()
        self.history[phase], self.capped = state.history, not loop.is_finished(state)
        if not state.history:
            return None
        scores = max(state.history, key=lambda entry: entry["merit"])
        # Drift is from this run's start, which may itself have been adapted.
        earlier = self._card.purpose.drift_chrf if self._card.purpose else 100
        card = translator.card.replace(purpose={"drift_chrf": min(scores["drift_chrf"], earlier)})
        return _Outcome(phase, card, loop.best_weights(state), scores)
