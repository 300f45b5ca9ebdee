"""Find what any system's or person's translation lost, gained or changed."""

import json
from argparse import ArgumentParser, Namespace

from mtm_tf.checks.check import check
from mtm_tf.checks.problems import review_summary
from mtm_tf.cli.options import add_languages
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages
from mtm_tf.messages import say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--source", required=True, metavar="FILE")
    parser.add_argument("--translation", required=True, metavar="FILE", help="line for line")
    add_languages(parser)
    parser.add_argument("--glossary", metavar="PAIRS", help="terms that it must use")
    parser.add_argument("--json", action="store_true", help="print an object for every line")


def run(arguments: Namespace) -> None:
    sources, translations = (list(read_lines(f)) for f in (arguments.source, arguments.translation))
    results = check(
        sources,
        translations,
        source_lang=arguments.source_lang,
        target_lang=arguments.target_lang,
        glossary=arguments.glossary,
    )
    if arguments.json:
        rows = zip(sources, translations, results, strict=True)
        objects = ({"source": a, "translation": b, **problems.as_json()} for a, b, problems in rows)
        lines = (json.dumps(each, ensure_ascii=False) for each in objects)
    else:
        lines = (
            f"line {number}: {kind.replace('_', ' ')}: {', '.join(map(repr, words))}"
            for number, problems in enumerate(results, 1)
            for kind, words in problems
        )
    write_lines(None, lines)
    say(review_summary(map(bool, results), Languages(arguments.source_lang, arguments.target_lang)))
