"""Export a model for serving."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mtm_tf.cli.options import add_model_and_search, model_and_search
from mtm_tf.files import require_unused
from mtm_tf.terminal import load_tensorflow, say


def add_arguments(parser: ArgumentParser) -> None:
    add_model_and_search(parser)
    parser.add_argument("--format", choices=["savedmodel"], default="savedmodel")
    parser.add_argument("--classifier", help="a folder or hf://ID, to give labels too")
    parser.add_argument("--out", required=True, metavar="DIR", help="a new folder")


def run(arguments: Namespace) -> None:
    model, options = model_and_search(arguments)
    require_unused(Path(arguments.out))

    load_tensorflow()
    from mtm_tf.export.savedmodel import export_savedmodel
    from mtm_tf.translator import Translator

    export_savedmodel(Translator.from_folder(model), arguments.out, arguments.classifier, **options)
    say(f"Wrote {arguments.out}.")
