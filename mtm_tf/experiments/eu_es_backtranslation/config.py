"""The experiment's settings. `scales.yaml` holds their values."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from mtm_tf.augment.command import parse_command
from mtm_tf.config.schema import Architecture, RunConfig, Scale, SearchConfig, preset
from mtm_tf.config.settings import Settings, read_yaml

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
    min_relation_count: NonNegativeInt = 0
    all_synonyms: bool = False
    backtranslation: Backtranslation = Backtranslation()
    rivals: dict[str, dict[str, str]] = Field(default_factory=dict)  # commands, by direction
    best: bool = True
    second_systems: dict[str, str] = Field(default_factory=dict)  # likewise
    score_test: bool = True
    show_examples: bool = False

    @classmethod
    def load(cls, scale: str, overrides: Mapping[str, Any]) -> "LadderConfig":
        scales = read_yaml(Path(__file__).with_name("scales.yaml"))
        config = cls.resolve(scales[scale], {"scale": scale}, overrides)
        # A mistake in a late stage's settings should not wait hours to be found.
        SearchConfig.resolve(config.backtranslation.search, origin="backtranslation.search")
        for rung in Rungs.model_fields:
            config.run_config(config.forward_architecture, rung)
            config.run_config(config.reverse_architecture, rung)
        for commands in *config.rivals.values(), config.second_systems:
            for command in commands.values():
                parse_command(command)
        return config

    def rung(self, name: str) -> Rung:
        return getattr(self.rungs, name)

    def run_config(self, architecture: str, rung: str) -> RunConfig:
        layers = preset(architecture, self.scale), self.run, {"training": self.rung(rung).training}
        config = RunConfig.resolve(*layers)
        # With one seed, every continued run would begin with the same pairs again.
        return config.replace(seed=config.seed + list(Rungs.model_fields).index(rung))
