"""Label text with an English classifier, translating it first if given a model."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator

from mtm_tf.cli import options
from mtm_tf.cli.streams import LineJob, add_streams
from mtm_tf.rewards import load_classifier
from mtm_tf.rewards.pipeline import classify
from mtm_tf.startup import load_tensorflow


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--classifier", required=True, help=options.CLASSIFIER)
    options.add_model_and_search(parser, required=False)
    add_streams(parser)
    parser.add_argument("--n_best", type=int, help="average over this many translations")


def run(arguments: Namespace) -> None:
    model, search = None, options.search_flags(arguments)
    if arguments.model:
        model, search = options.model_and_search(arguments)
    job = LineJob(arguments)
    classifier, translator = load_classifier(arguments.classifier), None
    if model:
        load_tensorflow()
        from mtm_tf.translation.translator import Translator

        translator = Translator.from_source(model)

    def label(lines: Iterable[str]) -> Iterator[str]:
        for result in classify(lines, classifier, translator, **search):
            if arguments.json:
                yield json.dumps(result._asdict(), ensure_ascii=False)
            else:
                yield "" if result.label is None else " ".join(str(result.label).split())

    job.run("Classifying", label)
