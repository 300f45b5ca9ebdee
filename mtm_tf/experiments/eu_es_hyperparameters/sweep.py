"""Changes one parameter at a time, keeping the value that is best on dev."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import NamedTuple

from mtm_tf.experiments.eu_es_hyperparameters.config import Point, SweepConfig


class Comparison(NamedTuple):
    title: str
    points: list[tuple[str, Point]]  # each with its row's name


def sweep(config: SweepConfig, dev_score: Callable[[Point], float]) -> list[Comparison]:
    """Tables 9 to 17. The last one's last point is the best found."""

    def vary(point: Point, name: str, values: Iterable) -> list[tuple[str, Point]]:
        return [(str(value), point._replace(**{name: value})) for value in values]

    def best(points: list[tuple[str, Point]]) -> Point:
        return max((point for _, point in points), key=dev_score)

    optimizers = vary(config.baseline, "optimizer", config.learning_rates)
    optimized = best(optimizers)
    units = vary(optimized, "unit", config.units)
    # A beam costs no training, so the thesis chooses it together with the unit.
    both = [optimized._replace(unit=u, beam=b) for u, b in product(config.units, config.beams)]
    searched = max(both, key=dev_score)
    batches = vary(searched, "batch_size", config.batch_sizes)
    embeddings = vary(best(batches), "embedding", config.embeddings)
    path = {
        "optimizer": optimized,
        "unit": optimized._replace(unit=searched.unit),
        "beam": searched,
        "batch_size": best(batches),
        "embedding": best(embeddings),
    }
    updates = [(f"{name} → {getattr(point, name)}", point) for name, point in path.items()]
    return [
        Comparison("Optimizer", optimizers),
        Comparison("Unit type", units),
        *(
            Comparison(f"Beam width, with {unit}", vary(point, "beam", config.beams))
            for unit, point in units
        ),
        *(
            Comparison(f"Unit type, with beam {beam}", vary(point, "unit", config.units))
            for beam, point in vary(optimized, "beam", config.beams)
        ),
        Comparison("Batch size", batches),
        Comparison("Embedding size", embeddings),
        Comparison("From the baseline to the best", [("baseline", config.baseline), *updates]),
    ]
