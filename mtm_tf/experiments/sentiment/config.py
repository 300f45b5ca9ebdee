"""The experiment's settings. `scales.yaml` holds their values."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt

from mtm_tf.config.adaptation import AdaptConfig, ClassifierConfig, Recipe
from mtm_tf.config.schema import RunConfig, Scale, SearchConfig, preset
from mtm_tf.config.settings import Settings, flatten, read_yaml

Share = Annotated[float, Field(gt=0, le=1)]
# `null` takes an entry of the scale's out.
_WithoutNulls = BeforeValidator(
    lambda value: (
        {k: v for k, v in value.items() if v is not None} if isinstance(value, dict) else value
    )
)


class Method(Settings):
    title: str
    recipe: Recipe = "default"
    settings: dict[str, Any] = Field(default_factory=dict)
    tune: dict[str, Any] = Field(default_factory=dict)  # lists of values to try on dev
    budgets: tuple[PositiveInt | None, ...] = (None,)  # caps on calls, each resuming the last
    seeds: PositiveInt = 1
    later_seeds: PositiveInt | None = None  # how many of those go on past the first budget

    def trials(self) -> list[dict[str, Any]]:
        options = flatten(self.tune)
        return [dict(zip(options, values, strict=True)) for values in product(*options.values())]


class Original(Settings):
    """A classifier that is trained on the untranslated texts."""

    title: str
    init: str
    settings: dict[str, Any] = Field(default_factory=dict)
    with_english: bool = False


class LabelCurve(Settings):
    methods: tuple[str, ...] = ()
    shares: tuple[Share, ...] = (0.25, 0.5, 0.75, 1.0)
    shuffles: PositiveInt = 3


class SentimentConfig(Settings):
    scale: Scale
    parallel_shares: tuple[Share, ...] = (0.05, 1.0)
    parallel_dev: PositiveInt = 200
    translator: dict[str, Any] = Field(default_factory=dict)  # over the scale's Transformer preset
    scarce_translator: dict[str, Any] = Field(default_factory=dict)  # over that, for a share
    classifier_init: str
    classifier: dict[str, Any] = Field(default_factory=dict)
    search: dict[str, Any] = Field(default_factory=dict)  # of every system
    methods: Annotated[dict[str, Method], _WithoutNulls]
    originals: Annotated[dict[str, Original], _WithoutNulls] = Field(default_factory=dict)
    label_curve: LabelCurve = LabelCurve()
    reference_lines: NonNegativeInt = 2000
    score_test: bool = True
    show_examples: bool = False

    @classmethod
    def load(cls, scale: str, *overrides: Mapping[str, Any]) -> Self:
        scales = read_yaml(Path(__file__).with_name("scales.yaml"))
        config = cls.resolve(scales["all"], scales[scale], {"scale": scale}, *overrides)
        # A mistake in a late stage's settings should not wait hours to be found.
        SearchConfig.resolve(config.search, origin="search")
        for share in config.parallel_shares:
            config.run_config(share)
        for settings in config.classifier, *(each.settings for each in config.originals.values()):
            ClassifierConfig.resolve(settings)
        for method in config.methods.values():
            for trial in method.trials():
                config.adapt_config(method, trial, seed=1)
        return config

    def run_config(self, share: float) -> RunConfig:
        scarce = self.scarce_translator if share < 1 else {}
        return RunConfig.resolve(preset("transformer", self.scale), self.translator, scarce)

    def adapt_config(self, method: Method, trial: Mapping[str, Any], seed: int) -> AdaptConfig:
        shared = {"search": self.search, "seed": seed}
        return AdaptConfig.load(method.recipe, shared, method.settings, trial)
