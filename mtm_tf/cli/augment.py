"""Make in-domain training pairs from a dictionary, an ontology or monolingual text."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mtm_tf.augment.dictionary import dictionary_pairs
from mtm_tf.augment.ontology import ontology_pairs
from mtm_tf.cli import options
from mtm_tf.data.pairs import Languages, write_pairs
from mtm_tf.errors import MtmError
from mtm_tf.terminal import load_tensorflow, say


def add_arguments(parser: ArgumentParser) -> None:
    kinds = parser.add_subparsers(required=True, metavar="KIND")

    dictionary = kinds.add_parser("dictionary", help="a pair for each combination of synonyms")
    dictionary.add_argument("--input", required=True, action="extend", nargs="+", metavar="PAIRS")
    dictionary.set_defaults(make=_dictionary)

    ontology = kinds.add_parser("ontology", help="sentences that state relations")
    ontology.add_argument("--concepts", required=True, help="columns: id and the two languages")
    ontology.add_argument("--relations", required=True, help="columns: source, relation, target")
    ontology.add_argument(
        "--min_relation_count", type=int, default=0, help="use relations seen more often than this"
    )
    ontology.add_argument("--seed", type=int, default=1)
    ontology.set_defaults(make=_ontology)

    for kind in dictionary, ontology:
        options.add_languages(kind)
        kind.add_argument("--output", metavar="FILE", help="default: standard output")

    back = kinds.add_parser("backtranslate", help="sources made by a target-to-source model")
    options.add_model_and_search(back)
    back.add_argument("--input", required=True, action="extend", nargs="+", metavar="FILE")
    back.add_argument("--limit", type=int, help="translate a random sample of this many sentences")
    back.add_argument("--max_words", type=int, default=100, help="skip longer sentences")
    back.add_argument("--output", required=True, metavar="FILE")
    back.set_defaults(make=_backtranslate)


def run(arguments: Namespace) -> None:
    inputs = arguments.input if "input" in arguments else [arguments.concepts, arguments.relations]
    options.refuse_to_overwrite(arguments.output, inputs)
    say(f"Wrote {arguments.make(arguments)} pairs.")


def _dictionary(arguments: Namespace) -> int:
    languages = Languages(arguments.source_lang, arguments.target_lang)
    return write_pairs(arguments.output, dictionary_pairs(arguments.input, languages), languages)


def _ontology(arguments: Namespace) -> int:
    languages = Languages(arguments.source_lang, arguments.target_lang)
    pairs = ontology_pairs(
        arguments.concepts,
        arguments.relations,
        languages,
        arguments.min_relation_count,
        arguments.seed,
    )
    return write_pairs(arguments.output, pairs, languages)


def _backtranslate(arguments: Namespace) -> int:
    model, search = options.model_and_search(arguments)
    if arguments.limit is not None and arguments.limit < 1:
        raise MtmError("--limit must be at least 1.")
    for path in arguments.input:
        Path(path).stat()

    load_tensorflow()
    from mtm_tf.augment.backtranslation import backtranslate

    return backtranslate(
        model,
        arguments.input,
        arguments.output,
        arguments.limit,
        arguments.max_words,
        **search,
    )
