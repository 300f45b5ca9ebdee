"""Contenders take turns, each in a process of its own, and their times become rows of the table."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

COLUMNS = ["path", "case", "unit", "ours", "peer", "theirs", "ours / theirs", "peak GB", "check"]
# As `mtm adapt` sets it.
ONEDNN = {"TF_ENABLE_ONEDNN_OPTS": "1"}


@dataclass(frozen=True)
class Setup:
    peers: str  # the Python of the peers' environment
    data: Path
    classifier: str
    work: Path
    repeats: int


@dataclass
class Contender:
    script: str
    job: dict[str, Any]
    python: str = sys.executable
    variant: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    runs: list[dict[str, Any]] = field(default_factory=list)

    def run(self) -> None:
        script = Path(__file__).with_name("contenders") / f"{self.script}.py"
        job = json.dumps({"threads": len(os.sched_getaffinity(0)), **self.job})
        command, environment = [self.python, script], os.environ | self.environment
        done = subprocess.run(command, input=job, env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        self.runs.append(json.loads(done.stdout))

    def speeds(self, case: str) -> list[float]:
        return [run["cases"][case]["speed"] for run in self.runs]

    def evidence(self, case: str) -> Any:
        return self.runs[0]["cases"][case]["evidence"]

    @property
    def peak(self) -> str:
        return f"{max(run['peak_gb'] for run in self.runs):.1f}"


def race(contenders: list[Contender], repeats: int) -> None:
    for _ in range(repeats):
        for contender in contenders:
            contender.run()


def rows(
    path: str, unit: str, ours: Contender, peer: Contender, check: Callable[[Any, Any], str]
) -> Iterator[list[str]]:
    """A row for each case that both ran. `check` says how well their outputs agree."""
    for case in ours.runs[0]["cases"]:
        if case in peer.runs[0]["cases"]:
            own, theirs = ours.speeds(case), peer.speeds(case)
            ratios = [a / b for a, b in zip(own, theirs, strict=True)]
            yield [
                path,
                ", ".join(filter(None, [case, ours.variant])),
                unit,
                _figure(median(own)),
                " ".join(filter(None, [peer.runs[0]["tool"], peer.variant])),
                _figure(median(theirs)),
                f"{median(own) / median(theirs):.2f} ({min(ratios):.2f} to {max(ratios):.2f})",
                f"{ours.peak} / {peer.peak}",
                check(ours.evidence(case), peer.evidence(case)),
            ]


def spread(items: list, count: int) -> list:
    """`count` of the items, evenly over their order."""
    return [items[(2 * index + 1) * len(items) // (2 * count)] for index in range(count)]


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"
