import random
import re

import pytest

from mtm_tf.augment.lexicon import build_lexicon
from mtm_tf.augment.word_by_word import backtranslate
from mtm_tf.cli.main import main
from mtm_tf.formats.pairs import read_pairs, write_pairs
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages

ENTRIES = [
    ("dolor", "min"),
    ("hueso", "hezur"),
    ("tos", "eztul"),
    ("dar", "eman"),
    ("ver", "ikusi"),
]
LEXICON = build_lexicon([*ENTRIES, ("tomar", "hartu")], [], Languages("es", "eu"))


def variants(sentence):
    return {basque for basque, _ in backtranslate([sentence] * 60, LEXICON)}


@pytest.mark.parametrize(
    ("spanish", "basque"),
    [
        ("Dolor de los huesos.", "Hezuretako mina."),
        ("Sin tos ni dolor.", "Eztulik gabe ez mina."),
        ("No tomó 5 mg con tos", "5 mg eztularekin ez hartu zuen"),
        ("SatO2 88 %", "SatO2 %88"),
    ],
)
def test_words_take_basque_order_and_endings(spanish, basque):
    assert basque in variants(spanish)


def test_no_number_name_or_negation_is_lost_or_made_up():
    words = ["dolor", "huesos", "de", "del", "en", "con", "no", "sin", "y", ",", "(", ")", "la"]
    words += ["tomó", "12", "3,5", "PCR", "Etxe-b", "😀", "es"]
    rng = random.Random(0)
    sentences = [" ".join(rng.choices(words, k=rng.randint(1, 9))) for _ in range(2000)]
    for basque, spanish in backtranslate(sentences, LEXICON):
        kept = r"12|3,5|PCR|[Ee]txe-b|😀"
        assert sorted(re.findall(kept, basque.upper(), re.I)) == sorted(
            re.findall(kept, spanish.upper(), re.I)
        )
        assert len(re.findall(r"\b(?:ez|gabe)\b", basque, re.I)) == len(
            re.findall(r"\b(?:no|sin)\b", spanish)
        )


def test_the_commands_make_sources_by_rule_and_by_another_program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pairs(tmp_path / "terms.tsv", ENTRIES, Languages("es", "eu"))
    write_lines("records", ["Con tos. Con tos."])
    for command in [
        "lexicon --dictionary=terms.tsv --source_lang=es --target_lang=eu --output=es-eu.json",
        "word_by_word --lexicon=es-eu.json --input=records --output=rules.tsv",
        "command --program=rev --source_lang=eu --target_lang=es --input=records --output=o.tsv",
    ]:
        main(["augment", *command.split()])
    assert list(read_pairs("rules.tsv", Languages("es", "eu"))) == [("Con tos.", "Eztularekin.")]
    assert list(read_pairs("o.tsv", Languages("es", "eu"))) == [("Con tos.", ".sot noC")]
