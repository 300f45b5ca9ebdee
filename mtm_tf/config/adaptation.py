"""The settings of `mtm adapt` and `mtm classifier`. docs/reference.md explains them."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from mtm_tf import objectives
from mtm_tf.config.schema import Fraction, OptimizerConfig, Seed, TrainingConfig
from mtm_tf.config.settings import Settings, later_setting, read_yaml
from mtm_tf.errors import MtmError

Recipe = Literal["default", "faithful", "paper"]
# A warm start asks about `probes` words at most this many times.
WORD_ROUNDS = 4
# An adapter's learning rates, as a multiple of the recipe's.
_ADAPTER_RATES = 4


class EpochTraining(OptimizerConfig):
    """Training on labelled texts. An epoch draws as many texts as there are."""

    epochs: NonNegativeFloat
    min_steps: NonNegativeInt = 0
    evaluations_per_epoch: PositiveFloat = 1
    batch_size: PositiveInt = 16
    patience: PositiveInt | None = None

    def schedule(self, examples: int) -> TrainingConfig:
        """In steps. There must be some epochs."""
        steps = max(math.ceil(self.epochs * examples / self.texts_per_step), self.min_steps)
        evaluations = math.ceil(self.epochs * self.evaluations_per_epoch)
        return TrainingConfig(
            **self.model_dump(include=set(OptimizerConfig.model_fields)),
            steps=steps,
            evaluate_every=math.ceil(steps / evaluations),
            average_best=1,
        )

    @property
    def texts_per_step(self) -> int:
        return self.batch_size * self.accumulation


class WarmStartConfig(EpochTraining):
    probes: PositiveInt = 300
    max_words: PositiveInt = 3
    extensions: PositiveInt = 20
    dropout: Fraction = 0.0


class PolicyConfig(EpochTraining):
    objective: str = "rloo"
    samples: PositiveInt | None = None
    temperature: PositiveFloat = 1.0
    alpha: PositiveFloat = 0.005
    anchor: Literal["kl", "likelihood"] = "kl"
    anchor_weight: NonNegativeFloat = 0.0
    constant_reward: bool = False

    @property
    def k(self) -> int:
        return self.samples or (1 if self.objective == "reinforce" else 5)

    @model_validator(mode="after")
    def _enough_samples(self) -> Self:
        objectives.require_enough_samples(objectives.named(self.objective), self.k)
        return self


class AdaptConfig(Settings):
    """All that decides the result of an adaptation, apart from its data and its cap on calls."""

    seed: Seed = 1
    warm_start: WarmStartConfig
    policy: PolicyConfig
    whole_texts: bool = True
    train_embeddings: bool = False
    lora_rank: NonNegativeInt = later_setting(0)
    guard: bool = True
    min_drift_chrf: Annotated[float, Field(ge=0, le=100)] = 0.0
    search: dict[str, Any] = Field(default_factory=dict)  # over the starting model's

    @classmethod
    def load(cls, recipe: str, *overrides: Mapping[str, Any]) -> Self:
        if recipe not in get_args(Recipe):
            raise MtmError(f"'{recipe}' is not one of {', '.join(get_args(Recipe))}.")
        recipes = read_yaml(Path(__file__).with_name("recipes.yaml"))
        layers = [recipes["default"], recipes[recipe]]
        config = cls.resolve(*layers, *overrides)
        if config.lora_rank:
            usual = cls.resolve(*layers)
            rates = {
                f"{phase}.learning_rate": _ADAPTER_RATES * getattr(usual, phase).learning_rate
                for phase in ("warm_start", "policy")
            }
            config = cls.resolve(*layers, rates, *overrides)
        return config

    @model_validator(mode="after")
    def _trains(self) -> Self:
        if not (self.warm_start.epochs or self.policy.epochs):
            raise ValueError("warm_start.epochs and policy.epochs cannot both be 0")
        return self


class ClassifierTraining(EpochTraining):
    epochs: PositiveFloat = 2
    min_steps: NonNegativeInt = 100
    learning_rate: PositiveFloat = 5e-5
    warmup_steps: NonNegativeInt = 20


class ClassifierConfig(Settings):
    seed: Seed = 1
    regression: bool = False
    training: ClassifierTraining = ClassifierTraining()
