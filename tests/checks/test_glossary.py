import random

import pytest

from mtm_tf import MtmError
from mtm_tf.checks.glossary import Glossary
from mtm_tf.formats.lines import tidy
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages

EU_ES, DE_EN = Languages("eu", "es"), Languages("de", "en")
TERMS = [
    ("birika", "pulmón"),
    ("hezur", "hueso"),
    ("hezur-muin", "médula ósea"),
    ("min", "dolor"),
    ("GIB", "VIH"),
    ("K+", "potasio"),
]
WITH_SYMBOLS = [
    ("Rh+", "Rh positive"),
    ("Rh-", "Rh negative"),
    ("K+", "potassium"),
    ("Ca2+", "calcium"),
    ("C", "C language"),
    ("C++", "C plus plus"),
    (".NET", "dotnet"),
    ("Forschung & Entwicklung", "R&D"),
    ("z. B.", "e.g."),
    ("Typ 1", "type 1"),
    ("Lunge", "lung"),
]


def written(glossary, text):
    return [text[start:end] for start, end, _ in glossary.find(text)]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Birikan eta biriketako hezurrean", ["Birikan", "biriketako", "hezurrean"]),
        ("hezur muinaren mina", ["hezur muinaren", "mina"]),
        ("hezur, muina", ["hezur"]),
        ("hezur - muina", ["hezur"]),
        ("GIBaren gibela", ["GIBaren"]),
        ("K+aren maila", ["K+aren"]),
        ("mingaina, minbizia, www.birika.eus", []),
    ],
)
def test_inflected_terms_are_found(text, found):
    assert written(Glossary(TERMS, EU_ES), text) == found


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("Die Patientin ist Rh-.", ["Rh negative"]),
        ("Mutter Rh\N{MINUS SIGN}, Kind RH +.", ["Rh negative", "Rh positive"]),
        ("Der Rh-Faktor, kurz Rh", []),
        ("Vitamin K, Vitamin K + D, Vitamin K+D", []),
        ("Na+/K+ und Ca²⁺", ["potassium", "calcium"]),
        ("C++, C# und C", ["C plus plus", "C language"]),
        ("NET und .NET", ["dotnet"]),
        ("Forschung & Entwicklung, Forschung&Entwicklung", ["R&D", "R&D"]),
        ("Forschung Entwicklung", []),
        ("z.B. Typ 1, nicht Typ 1,5", ["e.g.", "type 1"]),
        ("Lun\N{SOFT HYPHEN}gen", ["lung"]),
    ],
)
def test_symbols_are_part_of_a_term(text, targets):
    assert [term.targets[0] for term in Glossary(WITH_SYMBOLS, DE_EN).find(text)] == targets


def test_the_opposite_sign_is_flagged():
    glossary, source = Glossary(WITH_SYMBOLS, DE_EN), "Die Patientin ist Rh-."
    assert glossary.missing(source, "She is Rh negative.") == []
    assert glossary.missing(source, "She is Rh positive.")[0].targets == ("Rh negative",)
    assert glossary.unexpected(source, "She is Rh positive.") == ["Rh positive"]


@pytest.mark.parametrize(
    ("language", "term", "text", "count"),
    [
        ("zh", "高血压", "患者有高血压和糖尿病。", 1),
        ("zh", "CT", "做了CT检查", 1),
        ("zh", "高血压", "血糖高，血压正常", 0),
        ("ja", "インスリン", "毎日インスリンを注射する。", 1),
        ("ja", "ガン", "オルガンとガンマ線", 0),
        ("th", "เบาหวาน", "ผู้ป่วยเป็นโรคเบาหวานมานาน", 1),
        ("hi", "मधुमेह", "रोगी को मधुमेह है।", 1),
        ("hi", "दम", "उसे दमा है।", 0),
    ],
)
def test_terms_match_in_other_scripts_on_either_side(language, term, text, count):
    assert written(Glossary([(term, "it")], Languages(language, "en")), text) == [term] * count
    assert len(Glossary([("it", term)], Languages("en", language)).missing("it", text)) == 1 - count


@pytest.mark.parametrize("languages", [EU_ES, DE_EN])
def test_every_entry_matches_its_own_source_and_target(languages):
    rng = random.Random(0)
    parts = [*"aBéÑßİ1²+-−#&/'.,()%@_  血イกี्🙂\N{SOFT HYPHEN}", "Rh", "GIB", "www.a.eus", "a@b.es"]
    texts = (tidy("".join(rng.choices(parts, k=rng.randint(1, 6)))) for _ in range(3000))
    texts = [text for text in texts if text == text.strip(" \N{SOFT HYPHEN}") != ""]
    pairs = list(zip(texts[::2], texts[1::2], strict=False))
    glossary = Glossary(pairs, languages)
    for source, target in pairs:
        ((start, end, targets),) = glossary.find(source)
        assert (start, end) == (0, len(source))
        assert target in targets
        assert glossary.missing(source, target) == []


def test_entries_that_collapse_are_reported_by_number(tmp_path, capfd):
    entries = ["papa\tpatata", "mano\tesku", "papá\taita", "mano\teskua", "Pie\toin", "pie\toin"]
    write_lines(path := tmp_path / "terms.tsv", entries)
    glossary = Glossary.read(path, EU_ES.reverse())
    report = capfd.readouterr().err.replace(str(path), "")
    assert glossary.collapsed() == [[1, 3]]
    assert "entries 1 and 3 differ" in report
    assert "papa" not in report
    assert [term.targets[0] for term in glossary.find("Papá, papas")] == ["aita", "patata"]


def test_a_glossary_without_a_whole_entry_is_refused(tmp_path):
    write_lines(path := tmp_path / "terms.tsv", ["min\t|"])
    with pytest.raises(MtmError, match="both sides"):
        Glossary.read(path, EU_ES)


def test_terms_that_went_missing_came_from_nowhere_or_were_repeated():
    glossary, source, output = Glossary(TERMS, EU_ES), "Biriketako mina", "Pulmones y huesos"
    assert [term.targets for term in glossary.missing(source, output)] == [("dolor",)]
    assert glossary.unexpected(source, output) == ["huesos"]
    assert glossary.unexpected("Aitak GIBa du", "VIH tiene VIH") == ["VIH"]
    assert glossary.unexpected("GIBa eta GIBa", "VIH y VIH") == []


def test_a_huge_word_is_not_searched_for_stems():
    assert written(Glossary(TERMS, EU_ES), "ACGT" * 1000 + " mina") == ["mina"]
