import shutil
from pathlib import Path

import pytest
import tensorflow as tf

from mtm_tf import MtmError, Translator, export_savedmodel, train
from mtm_tf.augment.lexicon import build_lexicon
from mtm_tf.cli.main import main
from mtm_tf.formats.pairs import write_pairs
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages
from mtm_tf.text.glosser import Glosser

STORED = Path(__file__).parents[1] / "stored_models"
EU_ES = Languages("eu", "es")
ENTRIES = [("birika", "bofe"), ("birika", "pulmón"), ("hezur", "hueso"), ("ura", "agua")]
RECORDS = [f"Etxeberria: hipertensión y ecografía de pulmón, {n}" for n in range(3)]


@pytest.fixture(scope="module")
def lexicon():
    return build_lexicon(ENTRIES, [*RECORDS, *["xenotrasplante"] * 5], EU_ES)


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("Birikan, eta birikek.", "Pulmón -n, eta pulmón -k."),
        ("hipertentsioarekin", "hipertensión -arekin"),
        ("EKOGRAFIA (URA)", "ECOGRAFÍA (URA)"),
        ("hezur 2,5 mg  ura2", "hueso 2,5 mg  ura2"),
        ("birikazale", "birikazale"),
        ("", ""),
    ],
)
def test_stems_are_glossed_by_the_dictionary_or_by_their_spelling(lexicon, source, shown):
    assert Glosser(lexicon)(tf.constant([source])).numpy()[0].decode() == shown


def test_general_pairs_choose_the_sense_and_add_common_words():
    general = [(f"Ane {n} birika eta", f"Ana {n} bofe") for n in range(5)] + [("eta", "y")] * 20
    lexicon = build_lexicon(ENTRIES, RECORDS, EU_ES, general)
    assert (lexicon.by_stem["birika"], lexicon.by_stem["eta"]) == ("bofe", "y")
    assert "ane" not in lexicon.by_stem


def test_names_and_rare_words_stay_out(lexicon):
    stored = lexicon.model_dump_json().casefold()
    assert "hipertensión" in stored
    assert "berri" not in stored
    assert "xeno" not in stored


def test_a_model_keeps_the_lexicon_that_it_was_trained_with(tmp_path):
    write_lines(text := tmp_path / "records", RECORDS)
    write_pairs(pairs := tmp_path / "pairs.tsv", ENTRIES, EU_ES)
    made, languages = tmp_path / "lexicon.json", ["--source_lang=eu", "--target_lang=es"]
    files = f"--dictionary={pairs}", f"--input={text}", f"--output={made}"
    main(["augment", "lexicon", *files, *languages])
    with pytest.raises(MtmError, match="for eu-es, not es-eu"):
        train(pairs, source_lang="es", target_lang="eu", out=tmp_path / "run", lexicon=made)

    start = f"--init={STORED / 'format1-transformer'}", f"--lexicon={made}"
    run = f"--train={pairs}", f"--out={tmp_path / 'run'}", "--set", "training.steps=1"
    main(["train", *start, *languages, *run])
    subwords = Translator.load(tmp_path / "run").subwords
    assert subwords.decode(subwords.encode(tf.constant(["birikan"]))) == "pulmón -n".encode()


def test_an_export_holds_the_lexicon_and_a_folder_cannot_lose_it(tmp_path):
    texts, search = ["Birikan ura."], {"beam": 1, "keep_numbers": False}
    translator = Translator.load(STORED / "format2-gru")
    export_savedmodel(translator, tmp_path / "export", **search)
    loaded = tf.saved_model.load(tmp_path / "export")
    (served,) = loaded.signatures["serving_default"](text=tf.constant(texts))["translation"].numpy()
    assert [served.decode()] == translator.translate(texts, **search)

    (shutil.copytree(STORED / "format2-gru", tmp_path / "cut") / "lexicon.json").unlink()
    with pytest.raises(MtmError, match=r"lacks its lexicon\.json"):
        Translator.load(tmp_path / "cut")


@pytest.mark.parametrize(
    "address",
    [
        "jon.zubizarreta@example.es",
        "zubizarreta.muñoz@example.es",
        "<https://example.es/zubizarreta>",
        "WWW.example.es/zubizarreta",
        "example.es/zubizarreta",
        "@zubizarreta",
    ],
)
def test_no_word_of_an_address_enters(address):
    lines = [f"hipertensión {n}, {address}" for n in range(6)]
    general = [(f"idatzi {n} {address}", f"escriba {n} {address}") for n in range(6)]
    entries = [*ENTRIES, ("posta", "ane.zubizarreta@example.es")]
    stored = build_lexicon(entries, lines, EU_ES, general).model_dump_json()
    assert "hipertensión" in stored
    assert "idatzi" in stored
    assert "arreta" not in stored
    assert "example" not in stored


def test_a_name_that_is_sometimes_typed_in_lower_case_stays_out():
    lines = [f"ingresa {'zubizarreta' if n < 5 else 'Zubizarreta'} {n}" for n in range(60)]
    stored = build_lexicon(ENTRIES, lines, EU_ES, zip(lines, lines, strict=True)).model_dump_json()
    assert "ingresa" in stored
    assert "arreta" not in stored


def test_a_word_that_usually_has_a_capital_is_known_by_its_family():
    lines = [f"en {'oncología' if n < 5 else 'Oncología'} {n}, oncológico" for n in range(60)]
    assert "oncología" in build_lexicon(ENTRIES, lines, EU_ES).by_skeleton.values()


def test_a_sequence_of_any_length_is_no_word():
    lines = [f"{n} {'acgt' * 250_000}" for n in range(3)]
    assert build_lexicon(ENTRIES, lines, EU_ES) == build_lexicon(ENTRIES, [], EU_ES)
