import pytest

from mtm_tf import MtmError
from mtm_tf.files import write_json
from mtm_tf.languages import Languages, rules_of
from mtm_tf.languages.codes import normalise
from mtm_tf.pretrained import open_model
from mtm_tf.text.lexicon import Lexicon

SPELLINGS = {
    "es": "es ES ES-es es_ES es_ES.UTF-8 es-419 spa spa_Latn Spanish español ESPANOL castellano "
    "Gaztelania",
    "eu": "eu-ES eus baq Basque Euskara euskera vasco",
    "de": "de-CH ger deu German Deutsch alemán",
    "zh": "zh-Hant zh_CN zho cmn_Hans Chinese",
    "ru": "русский",
    "he": "iw",
}


@pytest.mark.parametrize("code", SPELLINGS)
def test_every_spelling_gets_the_same_rules(code):
    assert rules_of(code).code == code
    for spelling in SPELLINGS[code].split():
        assert rules_of(spelling) == rules_of(code), spelling


@pytest.mark.parametrize("code", ["src", "tgt", "source", "xx", "L1", "", "../x"])
def test_a_private_code_stays_as_it_is(code):
    assert normalise(code) == rules_of(code).code == code


def test_regions_and_scripts_are_kept():
    spellings = "ES-es", "Brazilian Portuguese", "Spanish (Mexico)", "ZH_hant_tw", "ca@valencia"
    assert list(map(normalise, spellings)) == [
        *("es-ES", "pt-BR", "es-MX", "zh-Hant-TW", "ca-valencia")
    ]


@pytest.mark.parametrize(
    ("wanted", "codes", "found"),
    [
        (("pt-BR", "pt-PT"), ["pt_PT", "pt_BR"], (1, 0)),
        (("pt-BR", "pt-PT"), ["pt-BR", "pt-BR"], None),
        (("pt-BR", "pt"), ["pt", "pt-BR"], (1, 0)),
        (("zh-Hans", "zh-Hant"), ["zh-TW", "zh-CN"], (1, 0)),
        (("eu", "es-MX"), ["es-ES", "es", "es-MX", "eus"], (3, 2)),
        (("es", "es"), ["es", "es"], (0, 1)),
        (("src", "tgt"), ["TGT", "sc", "src"], (2, 0)),
    ],
)
def test_variants_stay_two_languages(wanted, codes, found):
    assert Languages(*wanted).find_among(codes) == found


def test_stored_files_answer_to_any_spelling(tmp_path, request):
    empty = {"ending": "", "spelling": [], "by_stem": {}, "by_skeleton": {}}
    write_json(path := tmp_path / "a.json", {"source_lang": "EU", "target_lang": "spa", **empty})
    assert Lexicon.read(path, Languages("Basque", "es-ES")).target_lang == "spa"
    with pytest.raises(MtmError, match="is a lexicon for"):
        Lexicon.read(path, Languages("es", "eu"))
    model = request.config.rootpath / "tests/stored_models/format1-gru"
    assert open_model(model, "eus", "ES-es").card.languages == ("eu", "es")
    with pytest.raises(MtmError, match="only from eu to es"):
        open_model(model, "Spanish", "Basque")
