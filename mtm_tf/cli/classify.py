"""Label text with an English classifier, translating it first if given a model."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence

from mtm_tf.cli import options
from mtm_tf.cli.streams import LineJob, add_streams
from mtm_tf.rewards import load_classifier
from mtm_tf.rewards.pipeline import Labelled, classify
from mtm_tf.startup import load_tensorflow


def add_arguments(parser: ArgumentParser) -> None:
    options.add_classifiers(parser)
    options.add_model_and_search(parser, required=False)
    add_streams(parser)
    parser.add_argument("--n_best", type=int, help="average over this many translations")


def run(arguments: Namespace) -> None:
    model, search = None, options.search_flags(arguments)
    if arguments.model:
        model, search = options.model_and_search(arguments)
    job = LineJob(arguments)
    classifiers, translator = list(map(load_classifier, arguments.classifier)), None
    if model:
        load_tensorflow()
        from mtm_tf.translation.translator import Translator

        translator = Translator.from_source(model)

    def label(lines: Iterable[str]) -> Iterator[str]:
        for results in classify(lines, classifiers, translator, **search):
            if arguments.json:
                yield _as_json(results, arguments.classifier)
            else:
                yield "\t".join(map(_as_cell, results))

    job.run("Classifying", label)


def _as_cell(result: Labelled) -> str:
    label = ",".join(result.label) if isinstance(result.label, list) else result.label
    return "" if label is None else " ".join(str(label).split())


def _as_json(results: Sequence[Labelled], names: Sequence[str]) -> str:
    if len(results) == 1:
        return json.dumps(results[0]._asdict(), ensure_ascii=False)
    answers = [
        {"classifier": name, "label": result.label, "probabilities": result.probabilities}
        for name, result in zip(names, results, strict=True)
    ]
    line = {"classifiers": answers, "translation": results[0].translation}
    return json.dumps(line, ensure_ascii=False)
