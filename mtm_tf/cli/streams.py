"""Commands that print one line for each line that they read."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from mtm_tf.cli.outputs import refuse_to_overwrite
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.writing import write_lines
from mtm_tf.messages import progress


def add_streams(parser: ArgumentParser) -> None:
    parser.add_argument("--input", metavar="FILE", help="default: standard input")
    parser.add_argument("--output", metavar="FILE", help="default: standard output")
    parser.add_argument("--json", action="store_true", help="print an object a line, with scores")


class LineJob:
    """Made before any model loads: counting the lines also finds a missing or misencoded file."""

    def __init__(self, arguments: Namespace) -> None:
        self._input, self._output = arguments.input, arguments.output
        refuse_to_overwrite(self._output, [self._input])
        countable = self._input and not Path(self._input).is_fifo()
        self._total = sum(1 for _ in read_lines(self._input)) if countable else None

    def run(self, title: str, convert: Callable[[Iterable[str]], Iterable[str]]) -> None:
        typed = not self._input and sys.stdin.isatty()
        lines = read_lines(self._input)
        # A bar would be drawn over results that go to the same terminal.
        hidden = typed or (not self._output and sys.stdout.isatty())

        def results() -> Iterator[str]:
            with progress(title, self._total, hidden=hidden) as advance:
                for part in ([line] for line in lines) if typed else [lines]:
                    for result in convert(part):
                        advance(1)
                        yield result

        write_lines(self._output, results())
