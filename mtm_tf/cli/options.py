"""Flags that several verbs share."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from mtm_tf.config.schema import SearchConfig
from mtm_tf.config.settings import merge, parse_assignments, read_yaml
from mtm_tf.data.held_out import train_and_dev
from mtm_tf.formats.labelled import Columns, Example
from mtm_tf.formats.lines import read_lines, tidy
from mtm_tf.pretrained import open_model
from mtm_tf.storage.source import ModelSource
from mtm_tf.translation.engines import ENGINES, TENSORFLOW, check_engine

PAIRS = "a table, SOURCE_FILE,TARGET_FILE, JSON Lines, TMX, XLIFF, TBX, PO or tfds://NAME"
CLASSIFIER = "a folder, hf://ID, SERVICE.yaml or module:function"
SEVERAL: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}


def add_classifiers(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--classifier", required=True, action="append", help=f"{CLASSIFIER}; may be repeated"
    )


def add_labelled(parser: ArgumentParser) -> None:
    labelled = "a table, TEXT_FILE,LABEL_FILE, JSON Lines or tfds://NAME"
    parser.add_argument("--train", required=True, metavar="LABELLED", help=labelled)
    parser.add_argument("--dev", metavar="LABELLED", help="default: held out from --train")
    parser.add_argument("--text_column", default="text", help="default: text")
    parser.add_argument("--label_column", default="label", help="default: label")


def labelled(arguments: Namespace) -> tuple[list[Example], list[Example]]:
    columns = Columns(arguments.text_column, arguments.label_column)
    return train_and_dev(arguments.train, arguments.dev, columns)


def add_run(parser: ArgumentParser, example: str) -> None:
    parser.add_argument("--config", metavar="FILE", help="settings in YAML")
    parser.add_argument("--set", metavar="KEY=VALUE", help=f"such as {example}", **SEVERAL)
    parser.add_argument("--out", required=True, metavar="DIR")


def settings(arguments: Namespace) -> dict[str, Any]:
    file = read_yaml(arguments.config) if arguments.config else {}
    return merge(file, parse_assignments(arguments.set))


def add_languages(parser: ArgumentParser, required: bool = True) -> None:
    parser.add_argument("--source_lang", required=required, help="a code such as eu")
    parser.add_argument("--target_lang", required=required, help="a code such as es")


def add_model_and_search(parser: ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "--model", required=required, help="a training run, a model folder or hf://ID"
    )
    parser.add_argument("--source_lang", help="for a model that knows several, such as Flan-T5")
    parser.add_argument("--target_lang", help="likewise; Flan-T5's default is en")
    group = parser.add_argument_group("search (the defaults are the model's)")
    group.add_argument("--beam", type=int, help="beam width; 1 is greedy")
    group.add_argument("--length_penalty", type=float, help="the power of length in a score")
    group.add_argument("--coverage_penalty", type=float, help="the cost of unattended source")
    group.add_argument("--sample", action="store_true", default=None, help="sample, not search")
    group.add_argument("--temperature", type=float)
    group.add_argument("--top_k", type=int, help="sample among the K likeliest tokens")
    group.add_argument("--top_p", type=float, help="sample within this much probability")
    group.add_argument(
        "--keep_numbers", action=BooleanOptionalAction, help="redo a sentence that loses one"
    )
    group.add_argument(
        "--do_not_translate", metavar="FILE", help="terms that stay as they are, one on each line"
    )
    group.add_argument("--seed", type=int)
    group.add_argument("--batch_size", type=int, help="sentences searched together")
    group.add_argument("--jit_compile", action=BooleanOptionalAction, help="by XLA, for a GPU")


def add_engine(parser: ArgumentParser) -> None:
    parser.add_argument("--engine", choices=ENGINES, default=TENSORFLOW, help="runs the search")


def search_flags(arguments: Namespace) -> dict[str, Any]:
    given = vars(arguments)
    flags = {key: given[key] for key in SearchConfig.model_fields if given.get(key) is not None}
    if path := flags.get("do_not_translate"):
        flags["do_not_translate"] = [term for term in map(tidy, read_lines(path)) if term]
    return flags


def model_and_search(arguments: Namespace) -> tuple[ModelSource, dict[str, Any]]:
    """The model and the search flags that were given, checked while an error is still quick."""
    model = open_model(arguments.model, arguments.source_lang, arguments.target_lang)
    options = search_flags(arguments)
    search, given = model.card.search.replace(**options), vars(arguments)
    guided = bool(given.get("glossary") or given.get("memory"))
    check_engine(given.get("engine", TENSORFLOW), model.card.model, search, guided)
    return model, options
