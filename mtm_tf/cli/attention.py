"""Plot where a model looks in a sentence as it translates."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mtm_tf.cli.options import add_model_and_search, model_and_search
from mtm_tf.cli.outputs import check_output, texts_read
from mtm_tf.errors import MtmError
from mtm_tf.files import as_private_as
from mtm_tf.formats.lines import read_lines
from mtm_tf.limits import check_text_length
from mtm_tf.messages import say
from mtm_tf.startup import load_tensorflow


def add_arguments(parser: ArgumentParser) -> None:
    add_model_and_search(parser)
    parser.add_argument("--input", metavar="FILE", help="default: standard input")
    parser.add_argument("--output", required=True, type=Path, metavar="FILE.png")


def run(arguments: Namespace) -> None:
    model, search = model_and_search(arguments)
    if arguments.output.suffix.lower() != ".png":
        raise MtmError("The plot is a PNG file: end --output with .png.")
    check_output(arguments)
    text = "\n".join(read_lines(arguments.input))
    check_text_length(text, arguments.input or "standard input")

    load_tensorflow()
    from mtm_tf.evaluation.attention import alignments, plot
    from mtm_tf.translation.translator import Translator

    with as_private_as(texts_read(arguments)):
        plot(alignments(Translator.from_source(model), text, **search), arguments.output)
    say(f"Wrote {arguments.output}.")
