"""Translate text, one output line for each input line."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator

from mtm_tf.cli.options import add_model_and_search, model_and_search
from mtm_tf.cli.streams import LineJob, add_streams
from mtm_tf.errors import MtmError
from mtm_tf.terminal import load_tensorflow, say


def add_arguments(parser: ArgumentParser) -> None:
    add_model_and_search(parser)
    add_streams(parser)
    parser.add_argument("--n_best", type=int, help="candidates for each line; needs --json")


def run(arguments: Namespace) -> None:
    model, search = model_and_search(arguments)
    if search.get("n_best", 1) > 1 and not arguments.json:
        raise MtmError("--n_best needs --json, to keep one output line for each input line.")
    job = LineJob(arguments)
    if notice := model.card.notice():
        say(notice)

    load_tensorflow()
    from mtm_tf.translator import Translator

    translator = Translator.from_folder(model)

    def translate(lines: Iterable[str]) -> Iterator[str]:
        for candidates in translator.candidates(lines, **search):
            best, *others = ({"translation": text, "score": score} for text, score in candidates)
            if arguments.json:
                yield json.dumps({**best, "alternatives": others}, ensure_ascii=False)
            else:
                yield candidates[0].text

    job.run("Translating", translate)
