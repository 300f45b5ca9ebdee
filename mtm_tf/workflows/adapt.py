"""Adapting a translator to a classifier: a run's settings, data, folder and budget.

Mistakes surface before TensorFlow loads.
"""

import hashlib
import math
import shutil
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from mtm_tf.config.adaptation import WORD_ROUNDS, AdaptConfig
from mtm_tf.data.held_out import train_and_dev
from mtm_tf.errors import MtmError
from mtm_tf.files import fingerprint, locked, write_json
from mtm_tf.formats.labelled import Columns, Example, Examples, by_label, number
from mtm_tf.pretrained import open_model
from mtm_tf.rewards import check_labels, load_classifier
from mtm_tf.rewards.meter import metered
from mtm_tf.rewards.tasks import REGRESSION_LEVELS
from mtm_tf.storage.folder import ModelFolder, Weights
from mtm_tf.terminal import load_tensorflow, say
from mtm_tf.text.vocabulary import Vocabulary
from mtm_tf.training.cluster import require_one_machine
from mtm_tf.workflows.run_folder import claim, refuse_foreign_folder

if TYPE_CHECKING:
    import tensorflow as tf

    from mtm_tf.translation.translator import Translator


def adapt(
    translator: "Translator | str | Path",
    reward: str | Path | Callable,
    examples: Examples,
    *,
    dev: Examples | None = None,
    out: str | Path | None = None,
    source_lang: str | None = None,
    recipe: str = "default",
    settings: Mapping[str, Any] | None = None,
    max_calls: int | None = None,
    cache: str | Path | None = None,
    strategy: "tf.distribute.Strategy | None" = None,
) -> "Translator":
    """Gives a new translator, whose output the frozen classifier `reward` labels better.

        adapt(Translator.load("runs/de-en"), "service.yaml", "tweets.csv", out="runs/mine")

    `examples` and `dev` are labelled tables or `(text, label)` pairs. `recipe` is `default`,
    `faithful` or `paper`, and `settings` override it. With `out`, the run is stored and resumable.
    """
    if isinstance(translator, str | Path):
        start = open_model(translator, source_lang)
    else:
        start = _LoadedModel(Path(), translator.card, translator)
    config = AdaptConfig.load(recipe, settings or {})
    job = Adaptation(start, reward, *train_and_dev(examples, dev, Columns()), config)
    with nullcontext(out) if out else TemporaryDirectory() as folder:
        job.run(Path(folder), max_calls, cache, strategy)
        from mtm_tf.translation.translator import Translator

        return Translator.load(folder)


@dataclass(frozen=True)
class Adaptation:
    start: ModelFolder
    classifier: str | Path | Callable
    train: list[Example]
    dev: list[Example]
    config: AdaptConfig

    def __post_init__(self) -> None:
        self.start.card.search.replace(**self.config.search)
        check_labels(self.classifier, self.train + self.dev)
        require_one_machine()

    def most_calls(self) -> int:
        """A bound, reached only if no two outputs were ever the same."""
        calls, policy = self._calls_before_training(), self.config.policy
        if (warm := self.config.warm_start).epochs:
            labels = by_label(self.train + self.dev)
            # Labels that are not whole numbers can only be a regression's.
            levels = any((number(label) or 0) % 1 for label in labels)
            outputs = REGRESSION_LEVELS if levels else len(labels)
            calls += WORD_ROUNDS * max(warm.probes, outputs) - warm.probes
            calls += outputs * (warm.max_words - 1) * warm.extensions
        for phase in warm, policy:
            if phase.epochs:
                schedule = phase.schedule(len(self.train))
                calls += len(self.dev) * math.ceil(schedule.steps / schedule.evaluate_every)
                if phase is policy and not policy.constant_reward:
                    calls += schedule.steps * policy.texts_per_step * policy.k
        return calls

    def plan(self, max_calls: int | None) -> str:
        least = self._calls_before_training() + len(self.dev)
        if max_calls is not None and max_calls < least:
            raise MtmError(
                f"Scoring {len(self.dev)} dev texts before and after training may take {least} "
                f"calls, and max_calls is {max_calls}. Raise it, or give fewer dev texts."
            )
        cap = "" if max_calls is None else f" The cap is {max_calls:,}."
        return (
            f"{len(self.train):,} training texts and {len(self.dev):,} dev texts need at most "
            f"{self.most_calls():,} classifier calls, a call being one new text.{cap}"
        )

    def run(
        self,
        out: Path,
        max_calls: int | None = None,
        cache: str | Path | None = None,
        strategy: "tf.distribute.Strategy | None" = None,
    ) -> dict[str, Any]:
        """Adapts in `out`, or resumes there, and gives the run's summary."""
        say(self.plan(max_calls))
        refuse_foreign_folder(out)
        classifier = load_classifier(self.classifier)
        identity = {
            "config": self.config.model_dump(),
            "data": fingerprint(self.train, self.dev),
            "starting_model": self.start.fingerprint(),
            "classifier": classifier.identity,
        }
        with locked(out):
            if summary := claim(out, identity, "--model"):
                return summary

            load_tensorflow()
            from mtm_tf.adaptation.phases import adapt_in_phases

            answers = Path(cache or out / "answers.sqlite")
            with metered(classifier, answers, fingerprint(identity), max_calls) as meter:
                summary = adapt_in_phases(self, meter, out, strategy)
            write_json(out / "summary.json", summary)
            if not summary["capped"]:
                shutil.rmtree(out / "checkpoints")
        return summary

    def _calls_before_training(self) -> int:
        """Without what a warm start tries only while there are calls to spare."""
        names, warm = len(self.label_names()), self.config.warm_start
        return len(self.dev) + names + (warm.probes if warm.epochs else 0)

    def label_names(self) -> list[str]:
        """The labels that are words."""
        return [label for label in by_label(self.train) if number(label) is None]


@dataclass(frozen=True)
class _LoadedModel(ModelFolder):
    """A translator in memory, seen as a model folder."""

    translator: "Translator"

    def weights(self) -> Weights:
        return self.translator.model.get_named_weights()

    def vocabulary(self) -> Vocabulary:
        return self.translator.subwords.vocabulary

    def fingerprint(self) -> str:
        digests = [hashlib.sha256(each.tobytes()).hexdigest() for each in self.weights().values()]
        return fingerprint(self.card.stored(), digests)
