"""Messages and progress bars. They go to standard error, leaving standard output to results."""

import errno
import gc
import importlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from absl.flags import argparse_flags
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from mtm_tf.errors import MtmError

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

_SECONDS_BETWEEN_LOG_LINES = 60


class Parser(argparse_flags.ArgumentParser):
    """Abseil's parser, which also reads `--flagfile`, with errors of one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")


def say(message: str) -> None:
    console.print(message)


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
        disable=hidden or not console.is_terminal,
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


def prefer_onednn() -> None:
    """For commands that run pretrained models. TensorFlow turns oneDNN on only for the newest
    processors; on older ones it speeds up large matrix products, but slows small models."""
    if "tensorflow" not in sys.modules:
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")


def load_tensorflow() -> None:
    """Imports TensorFlow without its start-up notices, some of which ignore its own log level."""
    if "tensorflow" in sys.modules or os.environ.get("TF_CPP_MIN_LOG_LEVEL") != "3":
        return
    stderr = os.dup(2)
    # The import makes many lasting objects, which the collector would visit again and again.
    gc.disable()
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        importlib.import_module("tensorflow")
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
        gc.freeze()
        gc.enable()


@contextmanager
def command() -> Iterator[None]:
    """Runs a command: TensorFlow stays quiet, and a user's mistake is a message and status 2."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    try:
        yield
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain at its last flush.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (MtmError, OSError) as error:
        say(f"error: {error}")
        sys.exit(2)
    except Exception as error:
        # TensorFlow has errors of its own for a full disk.
        reasons = map(os.strerror, (errno.ENOSPC, errno.EDQUOT))
        if not (reason := next((each for each in reasons if each in str(error)), None)):
            raise
        say(f"error: {reason}. Free some space, and repeat the command.")
        sys.exit(2)
    except KeyboardInterrupt:
        say("Interrupted.")
        sys.exit(130)
