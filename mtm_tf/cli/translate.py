"""Translate text, one output line for each input line."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import TYPE_CHECKING

from mtm_tf.checks.glossary import Glossary
from mtm_tf.checks.problems import review_summary
from mtm_tf.cli.options import add_engine, add_model_and_search, model_and_search
from mtm_tf.cli.streams import LineJob, add_streams
from mtm_tf.errors import MtmError
from mtm_tf.messages import say
from mtm_tf.startup import load_tensorflow
from mtm_tf.translation.memory import TranslationMemory

if TYPE_CHECKING:
    from mtm_tf.translation.translator import CheckedTranslation


def add_arguments(parser: ArgumentParser) -> None:
    add_model_and_search(parser)
    add_streams(parser)
    parser.add_argument(
        "--paragraphs", action="store_true", help="join wrapped lines, and print one per paragraph"
    )
    add_engine(parser)
    parser.add_argument("--glossary", metavar="PAIRS", help="terms that the output must use")
    parser.add_argument("--memory", metavar="PAIRS", help="earlier translations to reuse")
    parser.add_argument("--n_best", type=int, help="candidates for each line; needs --json")


def run(arguments: Namespace) -> None:
    model, search = model_and_search(arguments)
    if search.get("n_best", 1) > 1 and not arguments.json:
        raise MtmError("--n_best needs --json, to keep one output line for each input line.")
    job = LineJob(arguments)
    glossary = arguments.glossary and Glossary.read(arguments.glossary, model.card.languages)
    memory = arguments.memory and TranslationMemory.read(arguments.memory, model.card.languages)
    if notice := model.card.notice():
        say(notice)

    load_tensorflow()
    from mtm_tf.translation.translator import Translator

    translator = Translator.from_source(model, arguments.engine)
    translator.glossary, translator.memory = glossary, memory

    needs_review: list[bool] = []

    def convert(lines: Iterable[str]) -> Iterator[str]:
        sources, texts = tee(lines)
        for result, source in zip(translator.checked(texts, **search), sources, strict=True):
            needs_review.append(bool(result.problems))
            yield _as_json(source, result) if arguments.json else result.candidates[0].text

    job.run("Translating", convert)
    say(review_summary(needs_review, model.card.languages))


def _as_json(source: str, result: CheckedTranslation) -> str:
    best, *others = ({"translation": text, "score": score} for text, score in result.candidates)
    fields = {"source": source, **best, "confidence": result.confidence}
    fields |= {**result.problems.as_json(), "memory": result.memory, "alternatives": others}
    return json.dumps(fields, ensure_ascii=False)
