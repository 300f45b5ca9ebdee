"""Reading a pipe or a terminal, whose writer may be waiting for an answer before it goes on."""

import queue
import sys
import threading
import time
from collections.abc import Iterator

# A writer that has sent a whole group is sending in bulk. It is given longer for the next group,
# so that a busy machine does not cut its text into small batches.
_GROUP_LINES = 64
_SECONDS_FOR_FIRST_GROUP, _SECONDS_FOR_LATER_GROUP = 0.02, 1.0


class Arrivals:
    """Starts to read at once, so that the first lines are there when the model has loaded."""

    def __init__(self, lines: Iterator[str]) -> None:
        # After the lines comes `None`, or the error that ended the reading.
        self._queue: queue.Queue[str | Exception | None] = queue.Queue(2 * _GROUP_LINES)
        self._has_ended = False
        self._error: Exception | None = None
        # Python would abort at exit if it closed standard input under the waiting thread. While
        # the thread holds on to it, it stays open.
        threading.Thread(target=self._read, args=(lines, sys.stdin), daemon=True).start()

    def bursts(self) -> Iterator[Iterator[str]]:
        """The lines between the writer's pauses. Read each burst to its end before the next."""
        while not self._has_ended:
            if first := self._take(1, seconds=None):
                yield self._burst(first)
        if self._error:
            raise self._error

    def _burst(self, first: list[str]) -> Iterator[str]:
        group = first + self._take(_GROUP_LINES - 1, _SECONDS_FOR_FIRST_GROUP)
        yield from group
        while len(group) == _GROUP_LINES:
            group = self._take(_GROUP_LINES, _SECONDS_FOR_LATER_GROUP)
            yield from group

    def _take(self, count: int, seconds: float | None) -> list[str]:
        """Up to `count` lines: those that arrive within `seconds`."""
        lines: list[str] = []
        started = time.monotonic()
        while len(lines) < count and not self._has_ended:
            left = None if seconds is None else max(0, started + seconds - time.monotonic())
            try:
                item = self._queue.get(timeout=left)
            except queue.Empty:
                break
            if isinstance(item, str):
                lines.append(item)
            else:
                self._has_ended, self._error = True, item
        return lines

    def _read(self, lines: Iterator[str], _standard_input: object) -> None:
        try:
            for line in lines:
                self._queue.put(line)
        except Exception as error:
            self._queue.put(error)
        else:
            self._queue.put(None)
