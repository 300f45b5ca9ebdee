"""The clock that every contender is timed by. It needs only the standard library.

A contender reads its job, and then answers each further line, a round's cases, with their times.
"""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Result = dict[str, Any]


def read_job() -> dict[str, Any]:
    return json.loads(sys.stdin.readline())


def timed(work: Callable[[Any], list], inputs: Iterable, amount: int) -> Result:
    started = time.perf_counter()
    outputs = [output for each in inputs for output in work(each)]
    return {"seconds": time.perf_counter() - started, "amount": amount, "outputs": outputs}


def serve(tool: str, measure: Callable[[Any], Result]) -> None:
    for line in sys.stdin:
        cases = {name: measure(case) for name, case in json.loads(line).items()}
        # `getrusage` would count the memory of the process that started this one.
        (peak_kb,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        answer = {"tool": tool, "cases": cases, "peak_gb": int(peak_kb) / 2**20}
        print(json.dumps(answer), flush=True)


def time_training(
    job: dict[str, Any],
    tool: str,
    weights: int,
    collate: Callable,
    update: Callable[[Any, float], float],
    translate: Callable[[Any], list[list[int]]] | None,
) -> None:
    """`update` takes a batch and a learning rate. `translate` searches a batch greedily."""

    def tensors(batches: list) -> list:
        return [collate(*zip(*batch, strict=True)) for batch in batches]

    def measure(case: dict[str, Any]) -> Result:
        batches = case[job["batching"]]
        tokens = sum(len(target) for batch in batches for _, target in batch)
        steps = list(zip(tensors(batches), case["rates"], strict=True))
        result = timed(lambda step: [(weights, update(*step))], steps, tokens)
        if translate and "dev" in case:
            result["translations"] = [row for b in tensors(case["dev"]) for row in translate(b)]
        return result

    for batch in tensors(job["warm_up"]):
        update(batch, 0.0)
    serve(tool, measure)


def time_policy(job: dict[str, Any], tool: str, step: Callable[[Any, Any], float]) -> None:
    """`step` takes texts and labels, and gives the mean length of its samples."""

    def run(batch: list) -> list[float]:
        return [float(step(*zip(*batch, strict=True)))]

    run(job["warm_up"])
    serve(tool, lambda batches: timed(run, batches, sum(map(len, batches))))


def time_rewards(job: dict[str, Any], tool: str, score: Callable[[list[str]], list]) -> None:
    score(job["warm_up"])
    serve(tool, lambda texts: timed(score, [texts], len(texts)))


def time_translation(job: dict[str, Any], tool: str, translator: Callable[[int], Callable]) -> None:
    """`translator` takes a beam width, and gives a function from texts to their translations."""
    by_beam = {beam: translator(beam) for beam in job["beams"]}
    for translate in by_beam.values() if job["warm_up"] else ():
        translate(job["warm_up"])
    serve(
        tool, lambda case: timed(by_beam[case["beam"]], case["calls"], sum(map(len, case["calls"])))
    )


def in_sorted_batches(
    work: Callable[[list[str]], Iterable], texts: list[str], size: int, length: Callable = len
) -> list:
    """For a peer that does not sort by length itself."""
    distinct, found = sorted(set(texts), key=lambda text: (length(text), text)), {}
    for first in range(0, len(distinct), size):
        batch = distinct[first : first + size]
        found |= zip(batch, work(batch), strict=True)
    return [found[text] for text in texts]
