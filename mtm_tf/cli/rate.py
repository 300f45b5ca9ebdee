"""Have people rate translations: write blinded spreadsheets, and score the filled ones."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from mtm_tf.evaluation.ratings import MEASURES, score_sheets
from mtm_tf.evaluation.sheets import KEY_FILE, prepare_sheets
from mtm_tf.evaluation.tables import Table
from mtm_tf.formats.lines import read_lines
from mtm_tf.messages import say


def add_arguments(parser: ArgumentParser) -> None:
    steps = parser.add_subparsers(required=True, metavar="STEP")
    prepare = steps.add_parser("prepare", help="write a spreadsheet for each rater")
    prepare.add_argument("--source", required=True, metavar="FILE")
    prepare.add_argument("--hypotheses", required=True, action="extend", nargs="+", metavar="FILE")
    prepare.add_argument("--references", metavar="FILE", help="to show beside the source")
    prepare.add_argument("--raters", type=int, default=2, help="default: 2")
    prepare.add_argument("--items", type=int, default=100, help="lines to draw; default: 100")
    prepare.add_argument("--seed", type=int, default=1)
    prepare.add_argument("--out", required=True, type=Path, metavar="DIR", help="a new folder")
    prepare.set_defaults(step=_prepare)

    score = steps.add_parser("score", help="give each system's scores and the raters' agreement")
    score.add_argument("--key", required=True, type=Path, metavar="FILE", help=f"DIR/{KEY_FILE}")
    score.add_argument("--sheets", required=True, action="extend", nargs="+", metavar="FILE")
    score.add_argument("--json", action="store_true")
    score.set_defaults(step=_score)


def run(arguments: Namespace) -> None:
    arguments.step(arguments)


def _prepare(arguments: Namespace) -> None:
    sheets = prepare_sheets(
        list(read_lines(arguments.source)),
        {path: list(read_lines(path)) for path in arguments.hypotheses},
        arguments.out,
        arguments.raters,
        arguments.items,
        arguments.seed,
        list(read_lines(arguments.references)) if arguments.references else None,
    )
    say(f"Wrote {len(sheets)} sheets to {arguments.out}. Keep {KEY_FILE} from the raters.")


def _score(arguments: Namespace) -> None:
    results = score_sheets(arguments.key, arguments.sheets)
    if arguments.json:
        print(json.dumps(results, indent=2, ensure_ascii=False))
        return
    rows = [
        [system, *("{value:.2f} ± {margin:.2f}".format(**s) if s else "" for s in scores.values())]
        for system, scores in results["systems"].items()
    ]
    alphas = ("" if alpha is None else f"{alpha:.2f}" for alpha in results["agreement"].values())
    notes = [
        "Fluency and adequacy are from 1 to 5. Term accuracy and best (or tied for it) are in %.",
        "± is a 95% bootstrap interval over the lines. Agreement is Krippendorff's alpha.",
    ]
    title = f"Raters: {results['raters']}. Lines: {results['lines']}."
    print(Table(title, ["system", *MEASURES], [*rows, ["agreement", *alphas]], notes))
