"""The experiment's settings. `scales.yaml` holds their values."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, PositiveFloat, PositiveInt

from mtm_tf.config.schema import RunConfig, Scale, preset
from mtm_tf.config.settings import Settings, read_yaml

type Values[Value] = Annotated[list[Value], Field(min_length=1)]


class Point(NamedTuple):
    """A value for each parameter of the thesis's Table 6."""

    optimizer: str
    unit: str
    beam: int
    batch_size: int
    embedding: int


class SweepConfig(Settings):
    scale: Scale
    run: dict[str, Any] = Field(default_factory=dict)  # for every model, over the scale's preset
    sentences: PositiveInt  # that each model trains on, whatever its batch size
    evaluations: PositiveInt
    learning_rates: Annotated[
        dict[Literal["adadelta", "adam", "sgd"], PositiveFloat], Field(min_length=1)
    ]
    units: Values[Literal["gru", "lstm"]] = Field(default=["gru", "lstm"])
    beams: Values[PositiveInt] = Field(default=[6, 10])
    batch_sizes: Values[PositiveInt] = Field(default=[30, 32, 64])
    embeddings: Values[PositiveInt]
    metric: Literal["bleu", "chrf"] = "chrf"
    score_test: bool = True

    @classmethod
    def load(cls, scale: str, overrides: Mapping[str, Any]) -> Self:
        scales = read_yaml(Path(__file__).with_name("scales.yaml"))
        config = cls.resolve(scales[scale], {"scale": scale}, overrides)
        config.run_config(config.baseline)
        return config

    @property
    def baseline(self) -> Point:
        values = self.learning_rates, self.units, self.beams, self.batch_sizes, self.embeddings
        return Point._make(next(iter(each)) for each in values)

    def run_config(self, point: Point) -> RunConfig:
        """It leaves the beam out, so that a change of beam trains nothing again."""
        steps = math.ceil(self.sentences / point.batch_size)
        rates = {str(name): rate for name, rate in self.learning_rates.items()}
        training = {
            "optimizer": point.optimizer,
            "learning_rate": rates[point.optimizer],
            "batch_size": point.batch_size,
            "batch_unit": "sentences",
            "steps": steps,
            "evaluate_every": math.ceil(steps / self.evaluations),
        }
        own = {"model.embedding": point.embedding, "training": training}
        return RunConfig.resolve(preset(point.unit, self.scale), self.run, own)
