"""The clock that every contender is timed by. It needs only the standard library."""

import json
import math
import sys
import time
from collections.abc import Callable
from typing import Any


def read_job() -> dict[str, Any]:
    return json.load(sys.stdin)


def time_training(
    job: dict[str, Any], tool: str, weights: int, collate: Callable, update: Callable[[Any], float]
) -> None:
    """Times `update` over the job's batches, after two warm-up updates, and prints the result."""
    batches = [collate(*zip(*batch, strict=True)) for batch in job["batches"]]
    update(batches[0])
    update(batches[-1])
    started = time.perf_counter()
    losses = [update(batch) for batch in batches]
    seconds = time.perf_counter() - started
    if not all(map(math.isfinite, losses)):
        sys.exit(f"{tool} diverged.")
    tokens = sum(len(target) for batch in job["batches"] for _, target in batch)
    print(json.dumps({"tool": tool, "weights": weights, "tokens_per_second": tokens / seconds}))


def time_policy(job: dict[str, Any], tool: str, step: Callable[[Any, Any], dict]) -> None:
    """Times `step` on each batch's texts and labels, after a warm-up, and prints the result."""
    step(*zip(*job["warm_up"], strict=True))
    started = time.perf_counter()
    logs = [step(*zip(*batch, strict=True)) for batch in job["batches"]]
    speed = sum(map(len, job["batches"])) / (time.perf_counter() - started)
    means = {
        key: sum(float(each[key]) for each in logs) / len(logs) for key in ("length", "reward")
    }
    print(json.dumps({"tool": tool, "sources_per_second": speed, **means}))
