"""Score translations with BLEU and chrF, and test each system against the first."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from mtm_tf.data.lines import read_lines


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--hypotheses", required=True, action="extend", nargs="+", metavar="FILE")
    parser.add_argument("--references", required=True, metavar="FILE")
    parser.add_argument("--json", action="store_true")


def run(arguments: Namespace) -> None:
    from mtm_tf.evaluation.metrics import METRIC_NAMES, evaluate
    from mtm_tf.evaluation.tables import Table

    systems = {path: list(read_lines(path)) for path in arguments.hypotheses}
    results = evaluate(systems, list(read_lines(arguments.references)))
    if arguments.json:
        print(json.dumps(results, indent=2, default=asdict))
        return
    rows = [
        [name, *(f"{score} {score.significance}".strip() for score in scores.values())]
        for name, scores in results.items()
    ]
    first = results[arguments.hypotheses[0]]
    notes = ["± is a 95% bootstrap interval; p is the paired bootstrap against the first system."]
    notes += [f"{METRIC_NAMES[metric]}: {score.signature}" for metric, score in first.items()]
    print(Table("", ["system", *METRIC_NAMES.values()], rows, notes))
