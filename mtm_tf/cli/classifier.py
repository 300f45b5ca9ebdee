"""Fine-tune a BERT-family model as a classifier."""

from argparse import ArgumentParser, Namespace

from mtm_tf.cli import options
from mtm_tf.messages import say
from mtm_tf.startup import prefer_onednn
from mtm_tf.workflows.train_classifier import train_classifier


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--init", required=True, help="BERT, DistilBERT, RoBERTa or XLM-R: hf://ID or a folder"
    )
    options.add_labelled(parser)
    parser.add_argument("--regression", action="store_true", help="the labels are numbers")
    options.add_run(parser, "training.epochs=3")


def run(arguments: Namespace) -> None:
    prefer_onednn()
    train, dev = options.labelled(arguments)
    settings = options.settings(arguments) | ({"regression": True} if arguments.regression else {})
    train_classifier(arguments.init, train, dev=dev, out=arguments.out, settings=settings)
    say(f"Use it with: mtm classify --classifier={arguments.out}")
