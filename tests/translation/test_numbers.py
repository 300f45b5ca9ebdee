import json
import random

import pytest
import tensorflow as tf

from mtm_tf.checks.quantities import quantities_of
from mtm_tf.cli.main import main
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages
from mtm_tf.translation.numbers import translate_with_retries
from mtm_tf.translation.outputs import Outputs

EU_ES = Languages("eu", "es")
QUANTITIES = "1,82 m|SatO2 %87|2013ko|2013/09/12|3-4 astetik|8 orduro|50 mcg/dL|96/55|T -2,5|<5|CD4"


def run(source, translations_of, languages=EU_ES):
    """Keeps the numbers of a made-up model, which gives candidates for each piece."""

    def translate(pieces, _):
        texts = [piece.decode() for piece in pieces.numpy()]
        rows = [translations_of(t) if any(map(str.isalpha, t)) else [t, t] for t in texts]
        return Outputs(tf.constant(rows), *tf.zeros([4, len(rows), 2]))

    outputs = translate_with_retries(
        tf.ragged.constant([[source]]), translate, quantities_of(languages), 1
    )
    return outputs.translations.numpy()[0, 0].decode()


@pytest.mark.parametrize(
    ("codes", "source", "written"),
    [
        ("en de", "2,750 mg or .5 g/day", "2.750 mg x 0,5 g/Tag"),
        ("en de", "4.15 pm on 09/25/2013 for 3 weeks", "16:15 x 25/09/2013 x 3 Wochen"),
        ("de en", "1.234,5 € und 2,5 Millionen in F32.1", "1,234.5 € x 2.5 million x F32.1"),
        ("de en", "03.04.2020 um 14.30 Uhr mit 3.11.2", "2020-04-03 x 14:30 x 3.11.2"),
        ("eu es", "%88 eta 1 egun", "88% x 1 día"),
        ("es eu", "88 % y 5 mg por día", "%88 x 5 mg/egun"),
        ("es en", "1.020 y 6.43", "1.020 x 6.43"),
    ],
)
def test_a_kept_quantity_is_written_in_the_target_s_way(codes, source, written):
    assert run(source, lambda _: [" x "] * 2, Languages(*codes.split())) == written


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
    parts = ["mahaia", "dago,", "Ogia.", "(etxean)", *QUANTITIES.split("|")]
    texts = [" ".join(rng.choices(parts, k=rng.randrange(1, 7))) for _ in range(20)]
    results = random_translator.checked([*texts, ""], beam=2, max_length_ratio=0.1)
    assert [result.problems.missing_numbers for result in results] == [[]] * 21


def test_json_and_evaluate_report_what_was_lost(trained_run, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    write_lines("in", ["Mahaia etxean dago.", "Mahaia 3,25 mg etxean dago."])
    main(["translate", f"--model={trained_run}", "--input=in", "--json", "--no-keep_numbers"])
    easy, hard = map(json.loads, capfd.readouterr().out.splitlines())
    assert (easy["missing_numbers"], hard["missing_numbers"]) == ([], ["3,25 mg"])
    assert (easy["needs_review"], hard["needs_review"]) == (False, True)
    assert easy["source"] == "Mahaia etxean dago."
    assert 0 < hard["confidence"] < easy["confidence"] < 1

    write_lines("out", ["La mesa", "La silla 3.25 mg"])
    write_lines("terms.tsv", ["mahai\tmesa"])
    flags = "--source=in --glossary=terms.tsv --source_lang=eu --target_lang=es --json"
    main(["evaluate", "--hypotheses=out", "--references=out", *flags.split()])
    scores = json.loads(capfd.readouterr().out)["out"]
    assert (scores["numbers"]["value"], scores["terms"]["value"]) == (100, 50)
