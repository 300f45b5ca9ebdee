import pytest
from keras import ops

import mtm_tf
from mtm_tf import MtmError
from mtm_tf.checks.glossary import Glossary
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages
from mtm_tf.models.seq2seq import Step
from mtm_tf.search.hints import Hints, hinted

EU_ES = Languages("eu", "es")
TERMS = [
    ("birika", "pulmón"),
    ("hezur", "hueso"),
    ("hezur-muin", "médula ósea"),
    ("min", "dolor"),
    ("GIB", "VIH"),
]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Birikan eta biriketako hezurrean", ["Birikan", "biriketako", "hezurrean"]),
        ("hezur muinaren mina", ["hezur muinaren", "mina"]),
        ("hezur, muina", ["hezur"]),
        ("GIBaren gibela", ["GIBaren"]),
        ("mingaina, minbizia, www.birika.eus", []),
    ],
)
def test_inflected_terms_are_found(text, found):
    assert [text[start:end] for start, end, _ in Glossary(TERMS, EU_ES).find(text)] == found


def test_terms_that_went_missing_or_came_from_nowhere():
    glossary, source, output = Glossary(TERMS, EU_ES), "Biriketako mina", "Pulmones y huesos"
    assert [term.targets for term in glossary.missing(source, output)] == [("dolor",)]
    assert glossary.unexpected(source, output) == ["huesos"]


@pytest.fixture(scope="module")
def aided(trained_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("aids")
    write_lines(folder / "terms.csv", ["es;eu", "escritorio;mahai", "xilófono;ogi"])
    write_lines(
        folder / "memory.tsv",
        [
            "Egun on. Zer moduz?\t¡Hola!",
            "Agur.\tAdiós.",
            "Amak 41 urte ditu gaur.\tLa madre tiene 41 años.",
        ],
    )
    return mtm_tf.Translator.load(
        trained_run, glossary=folder / "terms.csv", memory=folder / "memory.tsv"
    )


def test_terms_that_the_model_never_saw_reach_the_output_in_place(aided, translator):
    texts = ["Mahaia etxean dago.", "", "Liburua etxean dago. Amak 7 ogi ikusi du."]
    first, blank, last = aided.checked(texts, n_best=2)
    assert "escritorio" in first.candidates[0].text.lower()
    assert not first.candidates[0].text.rstrip(".").endswith("escritorio")
    assert blank.candidates[0].text == ""
    assert last.candidates[0].text.startswith(translator.translate(["Liburua etxean dago."])[0])
    assert not last.problems.missing_terms + last.problems.missing_numbers


def test_exact_matches_are_reused_and_near_ones_bring_no_numbers(aided):
    texts = ["Egun on.  Zer moduz?", "Liburua etxean dago. Agur.", "Amak 57 urte ditu."]
    whole, sentence, near = aided.translate(texts, n_best=2)
    assert (whole, sentence) == ("¡Hola!", "El libro está en la casa. Adiós.")
    assert "57 años" in near
    assert aided.translate(["Agur."], n_best=2) == ["Adiós."]
    assert aided.memory.near(texts[2]).words == ["La", "madre", "tiene", "."]


def test_a_hint_holds_until_its_phrase_is_said():
    def uniform(previous, position, state, memory):
        return Step(ops.zeros((1, 5)), None, state)

    phrase = Hints(*map(ops.array, ([[3, 4]], [[1.0, 0.0]], [[0.0, 2.0]], [[1, 1]])))
    step, state = hinted(uniform, (), phrase)
    bonuses = []
    for previous in 0, 4, 3, 2, 3, 4, 3:
        log_probs, _, state = step(ops.array([previous]), 0, state, None)
        bonuses.append((log_probs[0, 3:] - log_probs[0, 0]).numpy().round().tolist())
    assert bonuses == [[1, 0], [1, 0], [1, 2], [1, 0], [1, 2], [0, 0], [0, 0]]


def test_an_export_refuses_to_drop_them(aided, tmp_path):
    with pytest.raises(MtmError, match="cannot hold a glossary"):
        mtm_tf.export_savedmodel(aided, tmp_path / "export")
