"""Adapt a translator so that a frozen English classifier labels its output correctly."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import yaml

from mtm_tf.adaptation.job import Adaptation
from mtm_tf.cli import options
from mtm_tf.config.adaptation import AdaptConfig
from mtm_tf.files import as_private_as
from mtm_tf.messages import say
from mtm_tf.objectives import BUILT_IN
from mtm_tf.pretrained import open_model
from mtm_tf.startup import prefer_onednn
from mtm_tf.workflows.adapt import run_adaptation


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--model", required=True, help="a training run, a model folder or hf://ID")
    parser.add_argument("--source_lang", help="for a model that knows several, such as Flan-T5")
    options.add_classifiers(parser)
    options.add_labelled(parser)
    recipes = parser.add_mutually_exclusive_group()
    for name, meaning in [
        ("faithful", "keep the output a translation that people can read"),
        ("paper", "the paper's method alone: no warm start, guard or fall-back"),
    ]:
        recipes.add_argument(
            f"--{name}", dest="recipe", action="store_const", const=name, help=meaning
        )
    parser.add_argument("--objective", help=f"{', '.join(BUILT_IN)} or module:function")
    parser.add_argument("--max_calls", type=int, help="the most texts to send to classifiers")
    parser.add_argument("--cache", metavar="FILE", help="its answers, to share between runs")
    parser.add_argument("--dry_run", action="store_true", help="print the settings and the calls")
    options.add_run(parser, "policy.epochs=3")


def run(arguments: Namespace) -> None:
    prefer_onednn()
    objective = {"policy.objective": arguments.objective} if arguments.objective else {}
    config = AdaptConfig.load(arguments.recipe or "default", options.settings(arguments), objective)
    train, dev = options.labelled(arguments)
    start = open_model(arguments.model, arguments.source_lang)
    job = Adaptation(start, arguments.classifier, train, dev, config, str(arguments.train))
    if arguments.dry_run:
        print(yaml.safe_dump(config.model_dump(), sort_keys=False) + job.plan(arguments.max_calls))
        return
    with as_private_as([arguments.model]):
        run_adaptation(job, Path(arguments.out), arguments.max_calls, arguments.cache)
    flags = " ".join(f"--classifier={classifier}" for classifier in arguments.classifier)
    say(f"Use it with: mtm classify --model={arguments.out} {flags}")
