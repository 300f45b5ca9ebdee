"""Commands that print one line for each line that they read."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count
from pathlib import Path

from mtm_tf.cli.arrivals import Arrivals
from mtm_tf.cli.outputs import check_output, texts_read
from mtm_tf.files import as_private_as
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.paragraphs import paragraphs
from mtm_tf.formats.writing import write_lines
from mtm_tf.limits import TEXT_CHARACTERS, check_text_length
from mtm_tf.messages import progress

# `convert` holds thousands of lines at once, which is fine for lines of up to this length.
_ORDINARY_LINE_CHARACTERS = 1000


def add_streams(parser: ArgumentParser) -> None:
    parser.add_argument("--input", metavar="FILE", help="default: standard input")
    parser.add_argument("--output", metavar="FILE", help="default: standard output")
    parser.add_argument("--json", action="store_true", help="print an object a line, with scores")


class LineJob:
    """Made before any model loads: it checks `--output`, and finds a missing or misencoded file."""

    def __init__(self, arguments: Namespace) -> None:
        check_output(arguments)
        self._input, self._output = arguments.input, arguments.output
        self._texts_read = texts_read(arguments)
        self._total, self._arrivals = None, None
        self._unwraps = getattr(arguments, "paragraphs", False)
        source = Path(self._input or "/dev/stdin")
        if source.exists() and not source.is_file() and not source.is_dir():
            self._arrivals = Arrivals(self._lines())
        elif self._input:
            self._total = sum(1 for _ in self._checked(self._lines(), count(1)))

    def run(self, title: str, convert: Callable[[Iterable[str]], Iterable[str]]) -> None:
        """Calls `convert` anew after each pause in the input, and after very long lines."""
        typed = not self._input and sys.stdin.isatty()
        # A bar would be drawn over results that go to the same terminal.
        hidden = typed or (not self._output and sys.stdout.isatty())

        def results() -> Iterator[str]:
            with progress(title, self._total, hidden=hidden) as advance:
                for part in self._parts():
                    for result in convert(part):
                        advance(1)
                        yield result

        with as_private_as(self._texts_read):
            write_lines(self._output, results())

    def _lines(self) -> Iterator[str]:
        lines = read_lines(self._input)
        yield from paragraphs(lines) if self._unwraps else lines

    def _parts(self) -> Iterator[Iterator[str]]:
        numbers = count(1)
        for burst in self._arrivals.bursts() if self._arrivals else [self._lines()]:
            lines = self._checked(burst, numbers)
            for first in lines:
                yield _until_memory_is_full(chain([first], lines))

    def _checked(self, lines: Iterable[str], numbers: Iterator[int]) -> Iterator[str]:
        for line in lines:
            check_text_length(line, f"{self._input or 'standard input'}, line {next(numbers)}")
            yield line


def _until_memory_is_full(lines: Iterator[str]) -> Iterator[str]:
    """Stops once the recent lines are longer than ordinary ones by as much as a text may be."""
    excess = 0
    for line in lines:
        yield line
        excess = max(0, excess + len(line) - _ORDINARY_LINE_CHARACTERS)
        if excess > TEXT_CHARACTERS:
            return
