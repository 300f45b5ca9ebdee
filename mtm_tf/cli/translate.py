"""Translate text, one output line for each input line."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator

from mtm_tf.checks.glossary import Glossary
from mtm_tf.cli.options import add_engine, add_model_and_search, model_and_search
from mtm_tf.cli.outputs import refuse_to_overwrite
from mtm_tf.cli.streams import LineJob, add_streams
from mtm_tf.errors import MtmError
from mtm_tf.messages import say
from mtm_tf.startup import load_tensorflow
from mtm_tf.translation.memory import TranslationMemory


def add_arguments(parser: ArgumentParser) -> None:
    add_model_and_search(parser)
    add_streams(parser)
    add_engine(parser)
    parser.add_argument("--glossary", metavar="PAIRS", help="terms that the output must use")
    parser.add_argument("--memory", metavar="PAIRS", help="earlier translations to reuse")
    parser.add_argument("--n_best", type=int, help="candidates for each line; needs --json")


def run(arguments: Namespace) -> None:
    model, search = model_and_search(arguments)
    if search.get("n_best", 1) > 1 and not arguments.json:
        raise MtmError("--n_best needs --json, to keep one output line for each input line.")
    job = LineJob(arguments)
    refuse_to_overwrite(arguments.output, [arguments.glossary, arguments.memory])
    glossary = arguments.glossary and Glossary.read(arguments.glossary, model.card.languages)
    memory = arguments.memory and TranslationMemory.read(arguments.memory, model.card.languages)
    if notice := model.card.notice():
        say(notice)

    load_tensorflow()
    from mtm_tf.translation.translator import Translator

    translator = Translator.from_source(model, arguments.engine)
    translator.glossary, translator.memory = glossary, memory

    def plain(lines: Iterable[str]) -> Iterator[str]:
        return (best.text for best, *_ in translator.candidates(lines, **search))

    def detailed(lines: Iterable[str]) -> Iterator[str]:
        for candidates, confidence, problems in translator.checked(lines, **search):
            best, *others = ({"translation": text, "score": score} for text, score in candidates)
            fields = {**best, "confidence": confidence, **problems._asdict()}
            yield json.dumps({**fields, "alternatives": others}, ensure_ascii=False)

    job.run("Translating", detailed if arguments.json else plain)
