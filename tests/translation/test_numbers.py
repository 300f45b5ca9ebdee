import json
import random

import pytest
import tensorflow as tf

from mtm_tf.checks.problems import find_problems
from mtm_tf.checks.quantities import quantities_of
from mtm_tf.cli.main import main
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages
from mtm_tf.translation.numbers import translate_keeping_numbers
from mtm_tf.translation.outputs import Outputs

EU_ES = Languages("eu", "es")
SAME = [
    ("1,82 m", "1.82m"),
    ("SatO2 %87", "SatO2 del 87 %"),
    ("2013ko 5 mg-ko dosia", "dosis de 5 mg en 2013"),
    ("2013/09/12", "12/09/2013"),
    ("3-4 astetik", "de 3 a 4 semanas"),
    ("8 orduro", "cada 8h"),
    ("50 mcg/dL", "50 µg/dl"),
    ("%90", "90 por ciento"),
    ("5 gehiago", "5 más"),
]
DIFFERENT = [
    ("5 mg", "5 g"),
    ("5 mg", "5"),
    ("1,82", "18,2"),
    ("96/55", "55/96"),
    ("1-0-0", "0-0-1"),
    ("CD4", "CD8"),
    ("T -2,5", "T 2,5"),
    ("<5", ">5"),
    ("6 asteko", "6 meses"),
    ("2 mg", "2 mg y 2 mg"),
]


def run(source, translations_of):
    """Keeps the numbers of a made-up model, which gives candidates for each piece."""

    def translate(pieces, _):
        texts = [piece.decode() for piece in pieces.numpy()]
        rows = [translations_of(t) if any(map(str.isalpha, t)) else [t, t] for t in texts]
        return Outputs(tf.constant(rows), *tf.zeros([3, len(rows), 2]))

    outputs = translate_keeping_numbers(
        tf.ragged.constant([[source]]), translate, quantities_of(EU_ES), 1
    )
    return outputs.translations.numpy()[0, 0].decode()


@pytest.mark.parametrize(("source", "translation"), SAME + DIFFERENT)
def test_python_and_the_graph_agree_on_what_is_the_same_number(source, translation):
    is_same = (source, translation) in SAME
    assert any(find_problems(source, translation, EU_ES)) != is_same
    assert (run(f"x {source}", lambda _: [f"y {translation}"] * 2) == f"y {translation}") == is_same


def test_a_sound_candidate_wins_then_clauses_then_pieces_around_the_numbers():
    model = {
        "Hartu 5 mg.": ["Tome 6 mg.", "Toma 5 mg."],
        "Sukarra du": ["Tiene fiebre."] * 2,
        "Hartu ": ["Tome. "] * 2,
        " dosia ": [" Dosis. "] * 2,
    }

    def translate(piece):
        return model.get(piece, ["Nada."] * 2)

    assert run("Hartu 5 mg.", translate) == "Toma 5 mg."
    assert run("Sukarra du; Hartu 2,5 mg-ko dosia 8 orduro.", translate) == (
        "Tiene fiebre; Tome 2,5 mg dosis 8 horas."
    )


def test_an_untrained_model_loses_no_number(random_translator):
    rng = random.Random(0)
    parts = ["mahaia", "dago,", "Ogia.", "(etxean)", *(source for source, _ in SAME + DIFFERENT)]
    texts = [" ".join(rng.choices(parts, k=rng.randrange(1, 7))) for _ in range(20)]
    results = random_translator.checked([*texts, ""], beam=2, max_length_ratio=0.1)
    assert [result.problems.missing_numbers for result in results] == [[]] * 21


def test_json_and_evaluate_report_what_was_lost(trained_run, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    write_lines("in", ["Mahaia etxean dago.", "Mahaia 3,25 mg etxean dago."])
    main(["translate", f"--model={trained_run}", "--input=in", "--json", "--no-keep_numbers"])
    easy, hard = map(json.loads, capfd.readouterr().out.splitlines())
    assert (easy["missing_numbers"], hard["missing_numbers"]) == ([], ["3,25 mg"])
    assert 0 < hard["confidence"] < easy["confidence"] < 1

    write_lines("out", ["La mesa", "La silla 3.25 mg"])
    write_lines("terms.tsv", ["mahai\tmesa"])
    flags = "--source=in --glossary=terms.tsv --source_lang=eu --target_lang=es --json"
    main(["evaluate", "--hypotheses=out", "--references=out", *flags.split()])
    scores = json.loads(capfd.readouterr().out)["out"]
    assert (scores["numbers"]["value"], scores["terms"]["value"]) == (100, 50)
