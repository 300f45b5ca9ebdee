import random

import pytest
from rapidfuzz import fuzz, process

from mtm_tf.translation.memory import Match, TranslationMemory
from mtm_tf.translation.near_matches import NearMatch

LETTERS = {
    "Latin": "aeioubdgklmnrstz",
    "Cyrillic": "аеиоубвгдклмнрст",
    "Chinese": "患者有高血压和糖尿病发热咳",
}


def test_exact_and_near_matches():
    memory = TranslationMemory(
        [
            ("Agur.", "Chao."),
            ("Agur.", "Adiós."),
            ("Kaixo.", ""),
            ("Amak 41 urte ditu.", "Tiene 41."),
            ("Amak 1200 urte ditu.", "Tiene 1200."),
        ]
    )
    assert memory.exact(" Agur. ") == Match("Agur.", "Adiós.", 1)
    assert memory.exact("Kaixo.") is memory.exact("agur.") is None
    assert memory.near("Amak 7 urte ditu.").translation == "Tiene 1200."
    assert memory.near("Amak 7 urte ditu.").similarity < 1
    assert memory.near("Liburua etxean dago.") is memory.near("") is None


@pytest.mark.parametrize("script", LETTERS)
def test_the_index_finds_what_a_full_scan_finds(script):
    rng, space = random.Random(0), "" if script == "Chinese" else " "
    words = ["".join(rng.choices(LETTERS[script], k=rng.randint(2, 7))) for _ in range(500)]
    sentences = [rng.choices(words, k=rng.randint(4, 12)) for _ in range(6000)]
    sources = list(map(space.join, sentences))
    memory = TranslationMemory((source, "translation") for source in sources)
    for sentence in rng.sample(sentences, 50):
        sentence[rng.randrange(len(sentence))] = rng.choice(words)
        query = space.join(sentence)
        scanned = process.extractOne(query, sources, scorer=fuzz.ratio, score_cutoff=70)
        found = memory.near(query)
        assert (found and found.similarity) == (scanned and scanned[1] / 100)
    assert memory.near("?") is memory.near("\ud83d") is None


def reworded(stored, source, model):
    """`model` is the model's translation of each text."""
    return NearMatch(source, Match(*stored, 0.9)).reworded(model[source], model)


COUGH = "Eztula hezurrean aurkitzen da.", "Tos se encuentra en hueso."
ITCH = "Azkura hezurrean aurkitzen da."


@pytest.mark.parametrize(
    ("of_cough", "of_itch", "result"),
    [
        (
            "Tos se halla en el hueso.",
            "Picor se halla en el hueso.",
            "Picor se encuentra en hueso.",
        ),
        (
            "Tos se encuentra en hueso.",
            "Picor se encuentra en hueso.",
            "Picor se encuentra en hueso.",
        ),
        # The model does not know the stored word, or takes both for the same.
        ("Eztul está en hueso.", "Picor está en hueso.", None),
        ("Picor está en hueso.", "Picor está en hueso.", None),
        ("Tos está en hueso.", "Tos está en hueso.", None),
    ],
)
def test_a_near_match_never_lends_the_word_that_differs(of_cough, of_itch, result):
    assert reworded(COUGH, ITCH, {COUGH[0]: of_cough, ITCH: of_itch}) == result


def test_the_model_must_notice_every_difference():
    stored = "Eztula du gaur birikan.", "Presenta hoy tos en pulmón."
    model = {
        "Eztula du gaur birikan.": "Tiene hoy dolor en pulmón.",
        "Mina du gaur birikan.": "Tiene hoy dolor en pulmón.",
        "Eztula du gaur hezurrean.": "Tiene hoy dolor en hueso.",
        "Mina du gaur hezurrean.": "Tiene hoy dolor en hueso.",
    }
    assert reworded(stored, "Mina du gaur hezurrean.", model) is None
    assert reworded(stored, "Eztula du gaur hezurrean.", model) == "Presenta hoy tos en hueso."


@pytest.mark.parametrize(
    ("stored", "base", "source", "draft", "result"),
    [
        # A negation that only the stored source has may be anywhere in its translation.
        (("A ez du B", "No hay b ni c"), "No hay b y c", "A du B", "Hay b y c", None),
        (("A du B", "Él tiene tos"), "Ella tiene tos", "A ez du B", "Ella no tiene tos", None),
        (
            ("A du B", "Él sí tiene b"),
            "Él sí tiene c",
            "A ez du B",
            "Él no tiene c",
            "Él no tiene b",
        ),
        (("X muina", "La médula ósea"), "La médula", "X birika", "La pleura", None),
        (("5 mg", "Tome 5 mg"), "Toma 5 mg", "5 Mg", "Toma 5 Mg", "Tome 5 Mg"),
        (("Mina du", "Refiere dolor"), "Tiene dolor", "Mina du.", "Tiene dolor.", "Refiere dolor."),
        (("A eta B", "Con tos y b"), "Hay tos y b", "A, B", "Hay tos, b", None),
        (("A, B", "Con tos, b"), "Hay tos, b", "A eta B", "Hay tos y b", "Con tos y b"),
        (("He coughs", "病人有咳嗽"), "患者有咳嗽", "He burns", "患者有发热", "病人有发热"),
    ],
)
def test_other_differences(stored, base, source, draft, result):
    assert reworded(stored, source, {stored[0]: base, source: draft}) == result
