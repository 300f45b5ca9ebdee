"""Score translations with BLEU and chrF, and test each system against the first."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from mtm_tf.checks.glossary import Glossary
from mtm_tf.cli.options import add_languages
from mtm_tf.errors import MtmError
from mtm_tf.formats.lines import read_lines
from mtm_tf.languages import Languages


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--hypotheses", required=True, action="extend", nargs="+", metavar="FILE")
    parser.add_argument(
        "--references",
        required=True,
        action="extend",
        nargs="+",
        metavar="FILE",
        help="all are used",
    )
    parser.add_argument("--source", metavar="FILE", help="to score the numbers that were kept")
    parser.add_argument("--glossary", metavar="PAIRS", help="to score its terms too")
    add_languages(parser, required=False)
    parser.add_argument("--json", action="store_true")


def run(arguments: Namespace) -> None:
    from mtm_tf.evaluation.accuracy import accuracies
    from mtm_tf.evaluation.metrics import METRIC_NAMES, evaluate
    from mtm_tf.evaluation.tables import Table

    systems = {path: list(read_lines(path)) for path in arguments.hypotheses}
    references, *more_references = (list(read_lines(path)) for path in arguments.references)
    languages = Languages(arguments.source_lang, arguments.target_lang)
    if arguments.glossary and not (arguments.source and all(languages)):
        raise MtmError("--glossary needs --source, --source_lang and --target_lang.")
    results = evaluate(systems, references, *more_references, target_lang=arguments.target_lang)
    if arguments.source:
        if len(sources := list(read_lines(arguments.source))) != len(references):
            raise MtmError(f"The source has {len(sources)} lines, not {len(references)}.")
        glossary = arguments.glossary and Glossary.read(arguments.glossary, languages)
        for name, scores in accuracies(systems, sources, languages, glossary).items():
            results[name] |= scores
    if arguments.json:
        print(json.dumps(results, indent=2, default=asdict))
        return
    rows = [
        [name, *(f"{score} {score.significance}".strip() for score in scores.values())]
        for name, scores in results.items()
    ]
    first = results[arguments.hypotheses[0]]
    notes = ["± is a 95% bootstrap interval; p is the paired bootstrap against the first system."]
    names = {metric: METRIC_NAMES.get(metric, f"{metric} kept, %") for metric in first}
    notes += [f"{names[metric]}: {score.signature}" for metric, score in first.items()]
    print(Table("", ["system", *names.values()], rows, notes))
