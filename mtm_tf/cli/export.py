"""Export a model for serving."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mtm_tf.cli.options import add_model_and_search, model_and_search
from mtm_tf.errors import MtmError
from mtm_tf.files import as_private_as, require_unused
from mtm_tf.messages import say
from mtm_tf.startup import load_tensorflow
from mtm_tf.translation.engines import CTRANSLATE2, INT8

_SAVEDMODEL, _FOLDER = "savedmodel", "folder"


def add_arguments(parser: ArgumentParser) -> None:
    add_model_and_search(parser)
    parser.add_argument(
        "--format",
        choices=[_SAVEDMODEL, CTRANSLATE2, INT8, _FOLDER],
        default=_SAVEDMODEL,
        help="a folder is a whole model of ours, with any adapter merged",
    )
    parser.add_argument("--classifier", help="a folder or hf://ID, to give labels too")
    parser.add_argument("--out", required=True, metavar="DIR", help="a new folder")


def run(arguments: Namespace) -> None:
    model, options = model_and_search(arguments)
    require_unused(Path(arguments.out))
    if arguments.format != _SAVEDMODEL and (options or arguments.classifier):
        raise MtmError("Only a SavedModel takes search settings or a classifier.")

    load_tensorflow()
    from mtm_tf.export.ctranslate import export_ctranslate2
    from mtm_tf.export.savedmodel import export_savedmodel
    from mtm_tf.translation.translator import Translator

    translator = Translator.from_source(model)
    with as_private_as([arguments.model, arguments.classifier]):
        if arguments.format == _SAVEDMODEL:
            export_savedmodel(translator, arguments.out, arguments.classifier, **options)
        elif arguments.format == _FOLDER:
            translator.save(arguments.out)
        else:
            export_ctranslate2(translator, arguments.out, int8=arguments.format == INT8)
    say(f"Wrote {arguments.out}.")
