"""Translate text, one output line for each input line."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from mtm_tf.cli.options import add_model_and_search, model_and_search, refuse_to_overwrite
from mtm_tf.data.lines import read_lines, write_lines
from mtm_tf.errors import MtmError
from mtm_tf.terminal import progress


def add_arguments(parser: ArgumentParser) -> None:
    add_model_and_search(parser)
    parser.add_argument("--input", metavar="FILE", help="default: standard input")
    parser.add_argument("--output", metavar="FILE", help="default: standard output")
    parser.add_argument("--json", action="store_true", help="print an object a line, with scores")
    parser.add_argument("--n_best", type=int, help="candidates for each line; needs --json")


def run(arguments: Namespace) -> None:
    model, options = model_and_search(arguments)
    source = arguments.input
    if options.get("n_best", 1) > 1 and not arguments.json:
        raise MtmError("--n_best needs --json, to keep one output line for each input line.")
    refuse_to_overwrite(arguments.output, [source])
    # Counting the lines also finds a missing or badly encoded file before any work is done.
    total = sum(1 for _ in read_lines(source)) if source and not Path(source).is_fifo() else None

    from mtm_tf.translator import Translator

    translator = Translator.from_folder(model)
    typed = not source and sys.stdin.isatty()
    jobs = ([line] for line in read_lines(None)) if typed else [read_lines(source)]
    # A bar would be drawn over translations that go to the same terminal.
    hidden = typed or (not arguments.output and sys.stdout.isatty())

    def results() -> Iterator[str]:
        with progress("Translating", total, hidden=hidden) as advance:
            for job in jobs:
                for candidates in translator.candidates(job, **options):
                    advance(1)
                    yield _as_json(candidates) if arguments.json else candidates[0].text

    write_lines(arguments.output, results())


def _as_json(candidates: list) -> str:
    best, *others = ({"translation": text, "score": score} for text, score in candidates)
    return json.dumps({**best, "alternatives": others}, ensure_ascii=False)
