import subprocess
from argparse import BooleanOptionalAction
from pathlib import Path

import pytest

from mtm_tf.cli.main import main
from mtm_tf.experiments import run as experiments
from mtm_tf.terminal import Parser


@pytest.mark.parametrize(
    ("program", "arguments", "flag"),
    [
        (main, "translate --model=m --glossary=a --glossary=b", "--glossary"),
        (main, "translate --model=m --beam=1 --bea 2", "--beam"),
        (main, "translate --model=m --keep_numbers --no-keep_numbers", "--keep_numbers"),
        (main, "train --train=a --dev=b --dev=c", "--dev"),
        (main, "augment ontology --concepts=a --concepts=b", "--concepts"),
        (main, "rate prepare --raters=2 --raters=3", "--raters"),
        (experiments.main, "--data=sample --data=public", "--data"),
    ],
)
def test_a_second_value_is_refused(program, arguments, flag, capsys):
    with pytest.raises(SystemExit, match="2"):
        program(arguments.split())
    message = capsys.readouterr().err
    assert message.startswith(f"error: {flag}")
    assert "given twice" in message


def test_a_repeat_that_drops_nothing_is_accepted_each_time():
    parser = Parser()
    parser.add_argument("--beam", type=int, default=4)
    parser.add_argument("--train", action="extend", nargs="+")
    parser.add_argument("--keep", action=BooleanOptionalAction)
    given = parser.parse_args(["--beam=2", "--beam=2", "--train=a", "--train=b", "--no-keep"])
    assert vars(given) == {"beam": 2, "train": ["a", "b"], "keep": False}
    assert parser.parse_args(["--beam=3"]).beam == 3


@pytest.mark.parametrize(
    ("flags", "name"), [("", "eu_es_backtranslation"), ("--exp=it_en_sentiment", "it_en_sentiment")]
)
def test_make_run_takes_any_experiment(flags, name, capsys):
    make = ["make", "--dry-run", "--no-print-directory", "--old-file=install", "run"]
    shown = subprocess.check_output([*make, f"ARGS={flags}"], cwd=Path(__file__).parents[2])
    experiments.main([*shown.decode().split()[3:], "--dry_run"])
    assert f"runs/{name}/" in capsys.readouterr().out
