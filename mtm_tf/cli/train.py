"""Train a translator, or resume its training."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import get_args

from mtm_tf.cli.options import PAIRS, SEVERAL, add_languages, add_run, settings
from mtm_tf.config.schema import Architecture, Scale
from mtm_tf.data.prepare import Corpus
from mtm_tf.errors import MtmError
from mtm_tf.messages import say
from mtm_tf.workflows.train import train


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--train", required=True, metavar="PAIRS", help=PAIRS, **SEVERAL)
    parser.add_argument("--weight", type=float, help="one for each --train; default 1", **SEVERAL)
    parser.add_argument("--dev", metavar="PAIRS", help="default: held out from the training data")
    parser.add_argument("--test", metavar="PAIRS", help="pairs to keep out of training", **SEVERAL)
    add_languages(parser)
    parser.add_argument("--arch", choices=get_args(Architecture), help="default: transformer")
    parser.add_argument("--scale", choices=get_args(Scale), default="cpu", help="default: cpu")
    parser.add_argument("--init", metavar="MODEL", help="a model to start from")
    parser.add_argument(
        "--rehearse", metavar="PAIRS", help="earlier data, against forgetting", **SEVERAL
    )
    parser.add_argument(
        "--rehearse_text", metavar="FILE", help="likewise, for --init to translate", **SEVERAL
    )
    parser.add_argument(
        "--fall_back",
        action=BooleanOptionalAction,
        default=True,
        help="return the --init model if nothing beats it on dev",
    )
    parser.add_argument("--lexicon", metavar="FILE", help="from mtm augment lexicon")
    add_run(parser, "training.steps=500")


def run(arguments: Namespace) -> None:
    weights = arguments.weight or [1.0] * len(arguments.train)
    if len(weights) != len(arguments.train):
        raise MtmError(f"{len(arguments.train)} corpora need as many weights, not {len(weights)}.")
    summary = train(
        list(map(Corpus, arguments.train, weights, strict=True)),
        source_lang=arguments.source_lang,
        target_lang=arguments.target_lang,
        out=arguments.out,
        dev=arguments.dev,
        test=arguments.test,
        arch=arguments.arch,
        scale=arguments.scale,
        init=arguments.init,
        rehearse=arguments.rehearse,
        rehearse_text=arguments.rehearse_text,
        fall_back=arguments.fall_back,
        lexicon=arguments.lexicon,
        settings=settings(arguments),
    )
    # A run that returned its starting model has said so.
    if summary["chosen"] and summary["chosen"]["steps"] != [0]:
        say(f"Use it with: mtm translate --model={arguments.out}")
