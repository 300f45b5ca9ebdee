"""The cases are model-written."""

import json
import random
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

import pytest
import tensorflow as tf
from babel.numbers import format_decimal

import mtm_tf
from mtm_tf.checks.problems import find_problems
from mtm_tf.checks.quantities import quantities_of
from mtm_tf.cli.main import main
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages
from mtm_tf.translation.faults import quantity_faults

CASES = defaultdict(list)
for line in read_lines(Path(__file__).with_name("quantities.tsv")):
    verdict, source_lang, target_lang, *texts = line.split("\t")
    CASES[Languages(source_lang, target_lang)].append((verdict, *texts))
UNITS = [
    "mg",
    "g",
    "µg",
    "kg",
    "ml",
    "l",
    "%",
    "mmHg",
    "mU",
    "MU",
    "UI",
    "nM",
    "nm",
    "mg/dl",
    "mg/l",
    "mg/kg",
    "mg/h",
    "mg/kg/h",
    "mg/m2",
    "€",
    "£",
    "ºC",
]


def verdict_of(source, translation, languages):
    differences = quantities_of(languages).compare(source, translation)
    if differences.missing or differences.extra:
        return "changed"
    return "ambiguous" if differences.ambiguous else "same"


@pytest.mark.parametrize("languages", CASES, ids=str)
def test_quantities_compare_by_value(languages):
    cases = CASES[languages]
    assert [case for case in cases if verdict_of(*case[1:], languages) != case[0]] == []


@pytest.mark.parametrize("languages", [Languages("eu", "es"), Languages("en", "de")], ids=str)
def test_the_graph_agrees_with_python(languages):
    verdicts, sources, translations = zip(*CASES[languages], strict=True)
    candidates = tf.constant(translations)[:, None]
    in_digits, in_words = quantity_faults(
        tf.constant(sources), candidates, quantities_of(languages)
    )
    assert (in_digits | in_words).numpy()[:, 0].tolist() == [v == "changed" for v in verdicts]


@pytest.mark.parametrize("codes", ["eu es", "de en", "en it", "fr en"])
def test_any_change_of_value_or_unit_is_caught_and_no_change_of_spelling(codes):
    rng, languages = random.Random(0), Languages(*codes.split())

    def written(value, unit, code, sign):
        number = format_decimal(value, locale=code, group_separator=rng.random() < 0.5)
        return f"xx {sign}{number}{rng.choice(['', ' '])}{unit} yy"

    for _ in range(60):
        value = Decimal(rng.randrange(1, 10 ** rng.randrange(1, 8))).scaleb(-rng.randrange(4))
        unit, other_unit = rng.sample(UNITS, 2)
        sign, other_sign = rng.sample(["", "-", "<", ">", "≤", "≥"], 2)
        source = written(value, unit, languages.source, sign)
        same = written(value, unit, languages.target, sign)
        assert verdict_of(source, same, languages) == "same", (source, same)
        for changed in (
            written(value * rng.choice([10, 100, 1000]), unit, languages.target, sign),
            written(value + 1, unit, languages.target, sign),
            written(value, other_unit, languages.target, sign),
            written(value, "", languages.target, sign),
            written(value, unit, languages.target, other_sign),
        ):
            assert verdict_of(source, changed, languages) == "changed", (source, changed)


@pytest.mark.parametrize("repeated", ["ACGT", "1+", "1.", "1 ", "<", "<a ", "{{", "%", "1-", "a@"])
def test_a_long_line_takes_no_longer_than_its_length(repeated):
    text = repeated * (30_000 // len(repeated))
    assert not find_problems(text, text, Languages("eu", "es"))


@pytest.mark.parametrize(
    ("source", "translation", "kind", "words"),
    [
        ("Hi {{a.b}}, %1$s", "Hallo {{a.b}}, % 1$s", "missing_span", ["%1$s"]),
        ("Hi %(user)s 😀😀", "Hallo %(user)s 😀", "missing_span", ["😀"]),
        ("Hi", "Hallo www.example.org", "extra_span", ["www.example.org"]),
        ("<b>Hi</b>", "</b>Hallo<b>", "misplaced_tag", ["</b>"]),
        ("Hi", " ", "empty", ["Hi"]),
    ],
)
def test_other_problems_name_their_words(source, translation, kind, words):
    (problems,) = mtm_tf.check([source], [translation], source_lang="en", target_lang="de")
    assert problems.words_of(kind) == words


def test_the_command_checks_any_translation(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    write_lines("a", ["Take 2,750 mg.", "Take two."])
    write_lines("b", ["Nimm 2,750 mg.", "Nimm 2."])
    command = ["check", "--source=a", "--translation=b", "--source_lang=en"]
    main([*command, "--target_lang=de", "--json"])
    printed = capfd.readouterr()
    wrong, right = map(json.loads, printed.out.splitlines())
    assert (wrong["needs_review"], right["needs_review"]) == (True, False)
    assert wrong["problems"][0] == {"kind": "missing_number", "words": ["2,750 mg"]}
    assert "1 of 2 lines needs review." in printed.err

    main([*command, "--target_lang=fi"])
    printed = capfd.readouterr()
    assert printed.out.startswith("line 1: missing number: '2,750 mg'\n")
    assert "Numbers in words are not checked in fi." in printed.err
    with pytest.raises(mtm_tf.MtmError, match="2 sources and 1 translations"):
        mtm_tf.check(["a", "b"], ["c"], source_lang="en", target_lang="de")
