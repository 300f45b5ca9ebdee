"""Messages and progress bars, on standard error. `absl.logging.set_verbosity` governs both."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from absl import logging as absl_logging
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

_SECONDS_BETWEEN_LOG_LINES = 60


def say(message: str) -> None:
    _log(absl_logging.info, message)


def warn(message: str) -> None:
    _log(absl_logging.warning, message)


@contextmanager
def same_log_level() -> Iterator[None]:
    """Undoes what the block does to absl's level."""
    logger = absl_logging.get_absl_logger()
    level = logger.level
    try:
        yield
    finally:
        logger.setLevel(level)


def _log(through_absl: Callable[..., None], message: str) -> None:
    # Left to itself, absl would hide all progress from a script that has not set up logging.
    if _program_set_a_level():
        through_absl("%s", message)
    else:
        console.print(message)


def _program_set_a_level() -> bool:
    return bool(absl_logging.get_absl_logger().level) or logging.root.level != logging.WARNING


def _is_silenced() -> bool:
    return _program_set_a_level() and not absl_logging.get_absl_logger().isEnabledFor(logging.INFO)


@contextmanager
def progress(
    title: str, total: int | None, done: int = 0, hidden: bool = False
) -> Iterator[Callable[[int], None]]:
    """Shows a bar with the time left, or an occasional line in a log. Yields `advance(count)`."""
    bar = Progress(
        "{task.description}",
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        speed_estimate_period=600,
        redirect_stdout=False,
        disable=hidden or _is_silenced() or not console.is_terminal,
    )
    task = bar.add_task(title, total=total, completed=done)
    last_line = time.monotonic()

    def advance(count: int) -> None:
        nonlocal last_line
        bar.advance(task, count)
        if not console.is_terminal and time.monotonic() - last_line > _SECONDS_BETWEEN_LOG_LINES:
            last_line = time.monotonic()
            state = bar.tasks[0]
            left = (
                f"/{total}, {state.time_remaining / 60:.0f} min left"
                if state.time_remaining
                else ""
            )
            say(f"{title}: {state.completed:.0f}{left}")

    with bar:
        yield advance
