"""What an adaptation is asked to do, and how many classifier calls that may take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from mtm_tf.config.adaptation import WORD_ROUNDS, AdaptConfig
from mtm_tf.errors import MtmError
from mtm_tf.formats.labelled import Example, by_label, number
from mtm_tf.pretrained.starting_point import require_adaptable
from mtm_tf.rewards.loading import AnyClassifier, check_labels, one_or_several
from mtm_tf.rewards.tasks import REGRESSION_LEVELS
from mtm_tf.storage.source import ModelSource
from mtm_tf.training.cluster import require_one_machine


@dataclass(frozen=True)
class Adaptation:
    start: ModelSource
    classifier: AnyClassifier | Sequence[AnyClassifier]
    train: list[Example]
    dev: list[Example]
    config: AdaptConfig
    data_name: str = "examples"  # for the model's README

    def __post_init__(self) -> None:
        self.start.card.search.replace(**self.config.search)
        for classifier in self.classifiers:
            check_labels(classifier, self.train + self.dev)
        require_adaptable(self.start, self.config.lora_rank)
        require_one_machine()

    @property
    def classifiers(self) -> list[AnyClassifier]:
        return one_or_several(self.classifier)

    @property
    def calls_to_score_dev(self) -> int:
        return len(self.dev) * len(self.classifiers)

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
        return calls * len(self.classifiers)

    def plan(self, max_calls: int | None) -> str:
        least = self._calls_before_training() * len(self.classifiers) + self.calls_to_score_dev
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

    def _calls_before_training(self) -> int:
        """For one classifier, without what a warm start tries only with calls to spare."""
        names, warm = len(self.label_names()), self.config.warm_start
        return len(self.dev) + names + (warm.probes if warm.epochs else 0)

    def label_names(self) -> list[str]:
        """The labels that are words."""
        return [label for label in by_label(self.train) if number(label) is None]
