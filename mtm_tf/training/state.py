"""How far a run has come. A checkpoint holds this beside the weights."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class RunState:
    step: int = 0
    position: tuple[int, int] = (0, 0)  # in the stream of batches
    other_positions: list[tuple[int, int]] = field(default_factory=list)  # of further workers
    target_tokens: int = 0
    rate_factor: float = 1.0  # on the schedule, from callbacks such as ReduceLROnPlateau
    recent_losses: list[float] = field(default_factory=list)  # since the last evaluation
    recent_logs: dict[str, list[float]] = field(default_factory=dict)  # other scalars, likewise
    history: list[dict[str, float]] = field(default_factory=list)  # one entry an evaluation

    def position_of(self, worker: int) -> tuple[int, int]:
        """A worker that is new to the run starts where the chief is."""
        return dict(enumerate(self.other_positions, 1)).get(worker, self.position)

    def ranked_steps(self, metric: str) -> list[int]:
        """The evaluated steps, best first. Ties go to the earlier."""
        return [int(entry["step"]) for entry in sorted(self.history, key=lambda e: -e[metric])]

    def has_lost_patience(self, metric: str, patience: int | None) -> bool:
        """Whether that many evaluations have passed without a new best."""
        scores = [entry[metric] for entry in self.history]
        since_best = len(scores) - 1 - scores.index(max(scores)) if scores else 0
        return patience is not None and since_best >= patience


def with_current_names(stored: Any) -> Any:
    """Stored scores, in which release 0.1 calls the selection score `merit`."""
    if isinstance(stored, list):
        return list(map(with_current_names, stored))
    if not isinstance(stored, dict):
        return stored
    names = {"merit": "selection_score"}
    return {names.get(key, key): with_current_names(value) for key, value in stored.items()}
