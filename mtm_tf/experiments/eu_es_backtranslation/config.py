"""The experiment's settings. `scales.yaml` holds their values."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from mtm_tf.augment.command import parse_command
from mtm_tf.config.schema import Architecture, RunConfig, Scale, SearchConfig, preset
from mtm_tf.config.settings import Settings, later_setting, merge, read_yaml
from mtm_tf.experiments.domain.manifest import Start

# A rung of the thesis is named for the kind of data that it adds.
Kind = Literal[
    "general", "dictionary", "ontology", "backtranslation", "word_by_word", "second_system"
]


class Rung(Settings):
    training: dict[str, Any] = Field(default_factory=dict)
    # Each kind of data's share of the pairs drawn. Without shares, the data is concatenated.
    shares: dict[Kind, PositiveFloat] | None = None


class Rungs(Settings):
    general: Rung = Rung()
    dictionary: Rung = Rung()
    ontology: Rung = Rung()
    backtranslation: Rung = Rung()
    best: Rung = Rung()


class Backtranslation(Settings):
    limit: PositiveInt | None = None
    max_words: PositiveInt = 100
    search: dict[str, Any] = Field(default_factory=dict)
    both_ways: bool = True


class LadderConfig(Settings):
    scale: Scale
    forward_architecture: Architecture
    reverse_architecture: Architecture
    run: dict[str, Any] = Field(default_factory=dict)  # for every model, over the scale's preset
    rungs: Rungs = Rungs()
    from_scratch: bool = False
    from_pretrained: bool | None = later_setting(None)
    start: Start | None = later_setting(None)  # the manifest's
    min_relation_count: NonNegativeInt = 0
    all_synonyms: bool = False
    backtranslation: Backtranslation = Backtranslation()
    rivals: dict[str, dict[str, str]] = Field(default_factory=dict)  # commands, by direction
    best: bool = True
    second_systems: dict[str, str] = Field(default_factory=dict)  # likewise
    score_test: bool = True
    show_examples: bool = False

    @classmethod
    def load(
        cls, scale: str, overrides: Mapping[str, Any], start: Start | None = None
    ) -> LadderConfig:
        scales = read_yaml(Path(__file__).with_name("scales.yaml"))
        defaults = merge(scales["pretrained"], {"start": start}) if start else scales[scale]
        config = cls.resolve(defaults, {"scale": scale}, overrides)
        # A mistake in a late stage's settings should not wait hours to be found.
        SearchConfig.resolve(config.backtranslation.search, origin="backtranslation.search")
        for rung in () if start else Rungs.model_fields:
            config.run_config(config.forward_architecture, rung)
            config.run_config(config.reverse_architecture, rung)
        for commands in *config.rivals.values(), config.second_systems:
            for command in commands.values():
                parse_command(command)
        return config

    def rung(self, name: str) -> Rung:
        return getattr(self.rungs, name)

    def settings_of(self, rung: str) -> dict[str, Any]:
        """Only those that are given."""
        settings = merge(self.run, {"training": self.rung(rung).training})
        first = settings.get("seed", RunConfig.model_fields["seed"].default)
        # With one seed, every continued run would begin with the same pairs again.
        return settings | {"seed": first + list(Rungs.model_fields).index(rung)}

    def run_config(self, architecture: str, rung: str) -> RunConfig:
        return RunConfig.resolve(preset(architecture, self.scale), self.settings_of(rung))
