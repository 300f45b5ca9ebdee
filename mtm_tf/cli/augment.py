"""Make training pairs or a lexicon from a dictionary, an ontology or monolingual text."""

import json
from argparse import ArgumentParser, Namespace
from itertools import chain
from pathlib import Path

from mtm_tf.augment import word_by_word
from mtm_tf.augment.command import parse_command, translate_with
from mtm_tf.augment.lexicon import build_lexicon
from mtm_tf.augment.ontology import Ontology, ontology_pairs
from mtm_tf.augment.snomed import Release, read_snomed
from mtm_tf.cli import options
from mtm_tf.cli.outputs import check_output, texts_read
from mtm_tf.errors import MtmError
from mtm_tf.files import as_private_as
from mtm_tf.formats.dictionary import dictionary_pairs
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.pairs import read_pairs, require_tsv_name, write_pairs
from mtm_tf.formats.writing import open_output
from mtm_tf.languages import Languages
from mtm_tf.messages import say
from mtm_tf.startup import load_tensorflow
from mtm_tf.text.lexicon import Lexicon


def add_arguments(parser: ArgumentParser) -> None:
    kinds = parser.add_subparsers(required=True, metavar="KIND")

    dictionary = kinds.add_parser("dictionary", help="a pair for each combination of synonyms")
    dictionary.add_argument("--input", metavar="PAIRS", **options.SEVERAL)
    dictionary.set_defaults(make=_dictionary)

    ontology = kinds.add_parser("ontology", help="sentences that state relations")
    ontology.add_argument("--concepts", help="columns: id and the two languages")
    ontology.add_argument("--relations", help="columns: source, relation, target")
    ontology.add_argument(
        "--min_relation_count", type=int, default=0, help="use relations seen more often than this"
    )
    ontology.add_argument(
        "--templates", metavar="FILE", help="default: the thesis's, for eu and es"
    )
    ontology.add_argument("--seed", type=int, default=1)
    ontology.set_defaults(make=_ontology)

    for kind in dictionary, ontology:
        kind.add_argument("--snomed", metavar="DIR", help="RF2 release folders", **options.SEVERAL)
        kind.add_argument(
            "--terms", help="for --snomed; columns: id and the language that it lacks"
        )
        kind.add_argument("--synonyms", action="store_true", help="not only its preferred terms")
        options.add_languages(kind)
        kind.add_argument("--output", metavar="FILE", help="default: standard output")

    lexicon = kinds.add_parser("lexicon", help="target words to show a model in the source")
    lexicon.add_argument("--dictionary", metavar="PAIRS", **options.SEVERAL)
    lexicon.add_argument(
        "--general", metavar="PAIRS", help="helps to choose among senses", **options.SEVERAL
    )
    lexicon.add_argument(
        "--input",
        metavar="FILE",
        help="the domain's text, in the target language",
        **options.SEVERAL,
    )
    options.add_languages(lexicon)
    lexicon.add_argument("--output", required=True, metavar="FILE")
    lexicon.set_defaults(make=_lexicon)

    back = kinds.add_parser("backtranslate", help="sources made by a target-to-source model")
    options.add_model_and_search(back)
    options.add_engine(back)
    back.add_argument("--limit", type=int, help="translate a random sample of this many sentences")
    back.set_defaults(make=_backtranslate)

    rules = kinds.add_parser("word_by_word", help="Basque sources made from Spanish by rule")
    rules.add_argument("--lexicon", required=True, metavar="FILE", help="from es to eu")
    rules.add_argument("--seed", type=int, default=0)
    rules.set_defaults(make=_word_by_word)

    command = kinds.add_parser("command", help="sources made by another program")
    command.add_argument("--program", required=True, help="prints a line for a line")
    options.add_languages(command)
    command.set_defaults(make=_command)

    for kind in back, rules, command:
        kind.add_argument("--input", required=True, metavar="FILE", **options.SEVERAL)
        kind.add_argument("--max_words", type=int, default=100, help="skip longer sentences")
        kind.add_argument("--output", required=True, metavar="FILE")


def run(arguments: Namespace) -> None:
    check_output(arguments)
    if arguments.make is not _lexicon:
        require_tsv_name(arguments.output)
    with as_private_as([*texts_read(arguments), *vars(arguments).get("snomed", [])]):
        say(f"Wrote {arguments.make(arguments)} pairs.")


def _dictionary(arguments: Namespace) -> int:
    languages = Languages(arguments.source_lang, arguments.target_lang)
    if not (arguments.input or arguments.snomed):
        raise MtmError("Give --input or --snomed.")
    pairs = dictionary_pairs(arguments.input, languages) if arguments.input else []
    if arguments.snomed:
        pairs += _snomed(arguments, languages).term_pairs()
    return write_pairs(arguments.output, dict.fromkeys(pairs), languages)


def _ontology(arguments: Namespace) -> int:
    languages = Languages(arguments.source_lang, arguments.target_lang)
    tables = arguments.concepts, arguments.relations
    if all(tables) and not arguments.snomed:
        ontology = Ontology.read(*tables, languages)
    elif arguments.snomed and not any(tables):
        ontology = _snomed(arguments, languages)
    else:
        raise MtmError("Give either --concepts and --relations, or --snomed.")
    pairs = ontology_pairs(
        ontology, arguments.min_relation_count, arguments.seed, arguments.templates
    )
    return write_pairs(arguments.output, pairs, languages)


def _snomed(arguments: Namespace, languages: Languages) -> Ontology:
    if not arguments.terms:
        raise MtmError("--snomed needs --terms, a table of terms by concept id.")
    return read_snomed(Release(arguments.snomed), arguments.terms, languages, arguments.synonyms)


def _lexicon(arguments: Namespace) -> int:
    languages = Languages(arguments.source_lang, arguments.target_lang)
    entries = dictionary_pairs(arguments.dictionary, languages) if arguments.dictionary else []
    if not (entries or arguments.input):
        raise MtmError("Give --dictionary or --input.")
    general = chain(*(read_pairs(location, languages) for location in arguments.general))
    lexicon = build_lexicon(entries, chain(*map(read_lines, arguments.input)), languages, general)
    with open_output(arguments.output) as file:
        file.write(f"{json.dumps(lexicon.model_dump(), indent=2, ensure_ascii=False)}\n".encode())
    return len(lexicon.by_stem) + len(lexicon.by_skeleton)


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
        engine=arguments.engine,
        **search,
    )


def _word_by_word(arguments: Namespace) -> int:
    lexicon = Lexicon.read(arguments.lexicon)
    word_by_word.require_rules(lexicon.languages)
    pairs = word_by_word.backtranslate(_sentences(arguments), lexicon, arguments.seed)
    return write_pairs(arguments.output, pairs, lexicon.languages.reverse())


def _command(arguments: Namespace) -> int:
    parse_command(arguments.program)
    targets = _sentences(arguments)
    pairs = zip(translate_with(arguments.program, targets), targets, strict=True)
    languages = Languages(arguments.source_lang, arguments.target_lang)
    return write_pairs(arguments.output, pairs, languages)


def _sentences(arguments: Namespace) -> list[str]:
    load_tensorflow()
    from mtm_tf.augment.backtranslation import distinct_sentences

    return distinct_sentences(arguments.input, arguments.max_words)
