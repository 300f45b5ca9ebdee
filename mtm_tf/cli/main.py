"""Adapts machine translation to a purpose."""

from collections.abc import Sequence

from mtm_tf.cli import (
    adapt,
    attention,
    augment,
    check,
    classifier,
    classify,
    evaluate,
    export,
    rate,
    train,
    translate,
)
from mtm_tf.cli.outputs import texts_read
from mtm_tf.files import as_private_as
from mtm_tf.terminal import Parser, command

_VERBS = {
    "train": train,
    "translate": translate,
    "check": check,
    "classifier": classifier,
    "adapt": adapt,
    "classify": classify,
    "evaluate": evaluate,
    "attention": attention,
    "augment": augment,
    "rate": rate,
    "export": export,
}


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser(prog="mtm", description=__doc__)
    verbs = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in _VERBS.items():
        verb = verbs.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(verb)
        verb.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    with command(), as_private_as(texts_read(arguments)):
        arguments.run(arguments)
