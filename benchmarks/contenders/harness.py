"""The clock that every contender is timed by. It needs only the standard library."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean
from typing import Any


def read_job() -> dict[str, Any]:
    return json.load(sys.stdin)


def timed(work: Callable, inputs: Iterable, amount: int, digest: Callable) -> dict[str, Any]:
    """`amount` a second, and the `digest` of what `work` gave for the inputs."""
    started = time.perf_counter()
    outputs = list(map(work, inputs))
    return {"speed": amount / (time.perf_counter() - started), "evidence": digest(outputs)}


def report(tool: str, cases: dict[str, Any]) -> None:
    # `getrusage` would count the memory of the process that started this one.
    (peak_kb,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    print(json.dumps({"tool": tool, "cases": cases, "peak_gb": int(peak_kb) / 2**20}))


def time_training(
    job: dict[str, Any], tool: str, weights: int, collate: Callable, update: Callable[[Any], float]
) -> None:
    batches = [collate(*zip(*batch, strict=True)) for batch in job["batches"]]
    update(batches[0])
    update(batches[-1])
    tokens = sum(len(target) for batch in job["batches"] for _, target in batch)
    result = timed(update, batches, tokens, lambda losses: [weights, fmean(losses)])
    report(tool, {job["case"]: result})


def time_policy(job: dict[str, Any], tool: str, step: Callable[[Any, Any], float]) -> None:
    """`step` takes texts and labels, and gives the mean length of its samples."""

    def run(batch: list) -> float:
        return float(step(*zip(*batch, strict=True)))

    run(job["warm_up"])
    report(tool, {"K = 5": timed(run, job["batches"], sum(map(len, job["batches"])), fmean)})


def time_rewards(job: dict[str, Any], tool: str, score: Callable[[list[str]], list]) -> None:
    score(job["warm_up"])
    cases = job["cases"].items()
    report(tool, {case: timed(score, [texts], len(texts), _joined) for case, texts in cases})


def time_translation(job: dict[str, Any], tool: str, translator: Callable[[int], Callable]) -> None:
    """`translator` takes a beam width, and gives a function from texts to their translations."""
    cases = {}
    for case, (beam, calls) in job["cases"].items():
        translate = translator(beam)
        translate([job["warm_up"]])
        cases[case] = timed(translate, calls, sum(map(len, calls)), _joined)
    report(tool, cases)


def in_sorted_batches(
    work: Callable[[list[str]], Iterable], texts: list[str], size: int, length: Callable = len
) -> list:
    """For a peer that does not sort by length itself."""
    distinct, found = sorted(set(texts), key=lambda text: (length(text), text)), {}
    for first in range(0, len(distinct), size):
        batch = distinct[first : first + size]
        found |= zip(batch, work(batch), strict=True)
    return [found[text] for text in texts]


def _joined(parts: list[list]) -> list:
    return [item for part in parts for item in part]
