"""Contenders take turns, each in a process of its own, and their times become rows of the table."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import Any

COLUMNS = ["path", "case", "unit", "ours", "peer", "theirs", "speed-up", "peak GB", "check"]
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
    """Gets `job` as it starts, and then each round's cases: see contenders/harness.py."""

    script: str
    job: dict[str, Any]
    python: str = sys.executable
    variant: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    cases: tuple[str, ...] = ()  # those that it takes part in, if not all
    runs: list[dict[str, Any]] = field(default_factory=list)
    _process: Any = None

    def run(self, cases: dict[str, Any]) -> None:
        if self._process is None:
            self._start()
        self._send({name: cases[name] for name in self.cases or cases})
        if not (answer := self._process.stdout.readline()):
            self._log.seek(0)
            sys.exit(self._log.read())
        self.runs.append(json.loads(answer))

    def stop(self) -> None:
        if self._process:
            self._process.communicate()
            self._process = None

    def results(self, case: str, key: str) -> list[Any]:
        return [run["cases"][case][key] for run in self.runs]

    def outputs(self, case: str) -> list[Any]:
        return [output for outputs in self.results(case, "outputs") for output in outputs]

    @property
    def peak(self) -> str:
        return f"{max(run['peak_gb'] for run in self.runs):.1f}"

    def _start(self) -> None:
        self._log = TemporaryFile("w+")  # noqa: SIM115
        self._process = subprocess.Popen(
            [self.python, Path(__file__).with_name("contenders") / f"{self.script}.py"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | self.environment,
            text=True,
        )
        self._send({"threads": len(os.sched_getaffinity(0)), **self.job})

    def _send(self, message: dict[str, Any]) -> None:
        # A contender that has failed gives no answer, and then its log is shown.
        with suppress(BrokenPipeError):
            print(json.dumps(message), file=self._process.stdin, flush=True)


class Command(Contender):
    """Timed as a whole process, from its start to its exit. It takes one case."""

    def run(self, cases: dict[str, Any]) -> None:
        started = time.perf_counter()
        super().run(cases)
        self.stop()
        (result,) = self.runs[-1]["cases"].values()
        result["seconds"] = time.perf_counter() - started


def race(contenders: list[Contender], rounds: Iterable[dict[str, Any]]) -> None:
    for cases in rounds:
        for contender in contenders:
            contender.run(cases)
    for contender in contenders:
        contender.stop()


def rows(
    path: str, unit: str, ours: Contender, peer: Contender, check: Callable[[list, list], str]
) -> Iterator[list[str]]:
    """A row for each case that both ran. `check` says how well all their outputs agree."""
    for case in ours.runs[0]["cases"]:
        if case in peer.runs[0]["cases"]:
            own, theirs = (_speeds(each, case) for each in (ours, peer))
            ratios = [a / b for a, b in zip(own, theirs, strict=True)]
            span = f" ({min(ratios):.2f} to {max(ratios):.2f})" if len(ratios) > 1 else ""
            power = -1 if unit == "s" else 1
            yield [
                path,
                ", ".join(filter(None, [case, ours.variant])),
                unit,
                _figure(median(own) ** power),
                " ".join(filter(None, [peer.runs[0]["tool"], peer.variant])),
                _figure(median(theirs) ** power),
                f"{median(ratios):.2f}{span}",
                f"{ours.peak} / {peer.peak}",
                check(ours.outputs(case), peer.outputs(case)),
            ]


def dealt(items: list, count: int, hands: int) -> list[list]:
    """`hands` lists of `count` items, each spread evenly over their order, with none in two."""
    total = count * hands
    chosen = [items[(2 * index + 1) * len(items) // (2 * total)] for index in range(total)]
    return [chosen[first::hands] for first in range(hands)]


def _speeds(contender: Contender, case: str) -> list[float]:
    amounts, seconds = (contender.results(case, key) for key in ("amount", "seconds"))
    return [amount / each for amount, each in zip(amounts, seconds, strict=True)]


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"
