"""What every command shares: its flags, and its way of ending."""

import argparse
import errno
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import FrameType
from typing import Any, NoReturn

from absl.flags import argparse_flags

from mtm_tf.errors import MtmError
from mtm_tf.files import remove_temporary_paths
from mtm_tf.messages import console

_STOP_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
_SECONDS_TO_STOP = 3


class Parser(argparse_flags.ArgumentParser):
    """Abseil's parser, which also reads `--flagfile`, with errors of one line.

    It refuses a second value for a flag that takes one, where argparse would drop the first.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._given: dict[argparse.Action, Any] = {}
        self.register("action", None, _SingleValue)
        self.register("action", "store", _SingleValue)
        self.register("action", argparse.BooleanOptionalAction, _SingleSwitch)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        self._given.clear()
        return super().parse_known_args(args, namespace)

    def refuse_second_value(self, action: argparse.Action, value: Any) -> None:
        if self._given.setdefault(action, value) != value:
            self.error(f"{'/'.join(action.option_strings)} takes one value, but was given twice")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")


class _SingleValue(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        parser.refuse_second_value(self, values)
        setattr(namespace, self.dest, values)


class _SingleSwitch(argparse.BooleanOptionalAction):
    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        super().__call__(parser, namespace, values, option_string)
        parser.refuse_second_value(self, getattr(namespace, self.dest))


@contextmanager
def command() -> Iterator[None]:
    """Runs a command: TensorFlow stays quiet, and a user's mistake is a message and status 2."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    try:
        with _stopped_by_signals():
            yield
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain at its last flush.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (MtmError, OSError) as error:
        console.print(f"error: {error}")
        sys.exit(2)
    except Exception as error:
        # TensorFlow has errors of its own for a full disk.
        reasons = map(os.strerror, (errno.ENOSPC, errno.EDQUOT))
        if not (reason := next((each for each in reasons if each in str(error)), None)):
            raise
        console.print(f"error: {reason}. Free some space, and repeat the command.")
        sys.exit(2)
    except KeyboardInterrupt as stop:
        console.print("Interrupted.")
        sys.exit(128 + (stop.args[0] if stop.args else signal.SIGINT))


@contextmanager
def _stopped_by_signals() -> Iterator[None]:
    """SIGTERM and a closed terminal act as Ctrl-C does, and all three act within seconds."""
    # A signal that is ignored, as under nohup, stays ignored.
    handled = [number for number in _STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]

    def interrupt(number: int, _frame: FrameType | None) -> NoReturn:
        # A second signal must not break off the cleaning up.
        for each in handled:
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt(number)

    has_ended, (reader, writer) = threading.Event(), os.pipe()
    os.set_blocking(writer, False)
    threading.Thread(target=_end_if_stuck, args=(reader, has_ended), daemon=True).start()
    earlier_writer = signal.set_wakeup_fd(writer)
    earlier_handlers = {number: signal.signal(number, interrupt) for number in handled}

    def restore() -> None:
        if not has_ended.is_set():
            has_ended.set()
            signal.set_wakeup_fd(earlier_writer)
            os.close(writer)
            for number, handler in earlier_handlers.items():
                signal.signal(number, handler)

    _call_in_forked_children(restore)
    try:
        yield
    finally:
        restore()


def _call_in_forked_children(restore: Callable[[], None]) -> None:
    """A classifier may use a `multiprocessing.Pool`, which ends its workers by SIGTERM. That must
    not stop the command, so signals wait until a worker has given up the command's handlers."""
    block = partial(signal.pthread_sigmask, signal.SIG_BLOCK, _STOP_SIGNALS)
    unblock = partial(signal.pthread_sigmask, signal.SIG_UNBLOCK, _STOP_SIGNALS)
    os.register_at_fork(after_in_child=restore)
    os.register_at_fork(before=block, after_in_parent=unblock, after_in_child=unblock)


def _end_if_stuck(reader: int, has_ended: threading.Event) -> None:
    """Python runs no handler during a call into TensorFlow, which may take minutes. It does write
    the signal's number to a pipe at once."""
    with os.fdopen(reader, "rb", buffering=0) as numbers:
        while number := numbers.read(1):
            if number[0] in _STOP_SIGNALS and not has_ended.wait(_SECONDS_TO_STOP):
                try:
                    remove_temporary_paths()
                    console.show_cursor()
                    console.print("Interrupted.")
                finally:
                    os._exit(128 + number[0])
