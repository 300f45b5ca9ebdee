import json

import pytest
from keras import ops

import mtm_tf
from mtm_tf import MtmError
from mtm_tf.checks.glossary import Glossary
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages
from mtm_tf.models.seq2seq import State, Step
from mtm_tf.search.hints import hinted, phrase_hints
from mtm_tf.translation.memory import TranslationMemory
from mtm_tf.translation.missing_terms import MissingTerm, with_terms
from mtm_tf.translation.shown_terms import keeps_the_rest, source_showing

EU_ES = Languages("eu", "es")
GLOSSARY = Glossary(
    [
        ("BGBK", "EPOC"),
        ("Rh-", "Rh negativo"),
        ("sukar", "hipertermia"),
        ("mahai", "escritorio"),
        ("ogi", "hogaza"),
        ("buruko min", "dolor de cabeza"),
        ("ezker", "izquierda"),
    ],
    EU_ES,
)


def put_in(source, draft, *answers):
    """`answers` are the model's for each term: without it, for it alone, and when shown it."""
    terms = [MissingTerm(source, term, GLOSSARY) for term in GLOSSARY.missing(source, draft)]
    probes = [probe for term in terms for probe in term.probes]
    return with_terms(draft, terms, dict(zip(probes, answers, strict=True)))


@pytest.mark.parametrize(
    ("source", "draft", "answers", "result"),
    [
        ("Aitak BGBK izan zuen", "Padre con BGBK", "Padre|BGBK|EPOC había EPOC", "Padre con EPOC"),
        (
            "Aitak BGBK izan zuen",
            "Padre había",
            "Padre había|BGBK|EPOC había EPOC",
            "Padre había EPOC",
        ),
        ("Ama Rh- da.", "Es Rh positivo.", "Es.|Rh-|Es Rh negativo.", "Es Rh negativo."),
        ("Ama Rh- da.", "Es Rh positivo.", "Es.|?|Es Rh negativo.", "Es Rh negativo."),
        ("Ama Rh- da.", "Es Rh+.", "Es.|Rh-|Es Rh negativo.", "Es Rh negativo."),
        ("Ama Rh- da.", "Es Rh.", "Es.|Rh-|?", "Es Rh negativo."),
        ("Buruko mina", "Con dolor de testa", "Con|?|Con dolor de cabeza", "Con dolor de cabeza"),
        ("Ama Rh- da.", "Madre Rh-.", "Madre.|Rh|Rh negativo", "Madre Rh negativo."),
        ("Sukarrik ez.", "Sin fiebre.", "No.|Fiebre|La hipertermia.", "Sin hipertermia."),
        ("Sukarra du.", "Fiebre alta.", "Alta.|?|Hipertermia alta.", "Hipertermia alta."),
        ("Mahaiak", "Ve las mesas.", "Ve.|Las mesas|Ve los escritorios.", "Ve los escritorios."),
        ("Ogia du.", "Tiene pan.", "Tiene.|El pan|Hay miel.", "Tiene hogaza."),
        (
            "Sukarra du.",
            "Paciente con.",
            "Paciente con.|?|Paciente con hipertermia.",
            "Paciente con hipertermia.",
        ),
    ],
)
def test_a_term_replaces_the_models_own_word(source, draft, answers, result):
    assert put_in(source, draft, *answers.split("|")) == result


@pytest.mark.parametrize(
    ("source", "draft", "answers"),
    [
        ("Aitak BGBK izan zuen", "Padre había", "Padre había|BGBK|EPOC había"),
        ("Ama Rh- da.", "Es Rh positivo.", "Es.|Rh-|Es Rh positivo."),
        ("Sukarrik ez.", "Está afebril.", "Está.|Fiebre|Está sin hipertermia."),
        ("Sukarrik ez.", "Está afebril.", "Está.|Fiebre|Está sin termia."),
        ("Sukarrik ez.", "No tiene.", "No tiene.|No|Hipertermia tiene."),
        ("Mahaia kalean.", "Cha en la calle.", "Cha en la.|esa|escritor es escritor"),
        ("Ezkerreko bularra", "Seno izquierdo", "Seno|Izquierdo|Seno izquierda"),
    ],
)
def test_a_term_without_a_clear_place_pushes_nothing_out(source, draft, answers):
    assert put_in(source, draft, *answers.split("|")) == draft


def test_each_term_gets_a_place_of_its_own():
    answers = ["Hay tablón, BGBK y BGBK", "?", "Hay hipertermia, tablón, BGBK y BGBK"]
    answers += ["Hay fiebre, BGBK y BGBK", "?", "Hay fiebre, escritorio, BGBK y BGBK", *"??????"]
    assert (
        put_in("Sukarra, mahaia, BGBK eta BGBK", "Hay fiebre, tablón, BGBK y BGBK", *answers)
        == "Hay hipertermia, escritorio, EPOC y EPOC"
    )


@pytest.fixture(scope="module")
def aided(trained_run, translator, tmp_path_factory):
    folder = tmp_path_factory.mktemp("aids")
    write_lines(folder / "terms.csv", ["es;eu", "escritorio;mahai", "xilófono;ogi"])
    write_lines(
        folder / "memory.tsv",
        [
            "Egun on. Zer moduz?\t¡Hola!",
            "Agur.\tAdiós.",
            "Gizonak 41 urte ditu.\tEl varón tiene 41 años.",
            "Neskak liburua galdu du kalean.\tLa chica ha extraviado el libro en la calle.",
        ],
    )
    aided = mtm_tf.Translator.load(
        trained_run, glossary=folder / "terms.csv", memory=folder / "memory.tsv"
    )
    # The same model, whose traces take seconds to make.
    aided.graph = translator.graph
    return aided


def test_a_term_that_the_model_never_saw_is_put_in_or_flagged(aided, translator):
    texts = ["Liburua etxean dago. Mahaia kalean dago.", "", "Gizonak ogia erosi du."]
    first, blank, last = aided.checked(texts)
    own = translator.translate(texts)
    assert first.candidates[0].text.startswith("El libro está en la casa. ")
    assert first.candidates[0].text.endswith(" escritorio está en la calle.")
    assert blank.candidates[0].text == ""
    assert (last.candidates[0].text, last.problems.missing_terms) in [
        (own[2], ["xilófono"]),
        (own[2].replace("pan", "xilófono"), []),
    ]


def test_exact_matches_are_reused_and_named(aided):
    whole, sentence = aided.checked(["Egun on.  Zer moduz?", "Liburua etxean dago. Agur."])
    assert (whole.candidates[0].text, whole.confidence) == ("¡Hola!", 1)
    assert sentence.candidates[0].text == "El libro está en la casa. Adiós."
    assert json.loads(json.dumps(sentence.memory)) == [
        {"source": "Agur.", "translation": "Adiós.", "similarity": 1, "used": True}
    ]
    assert aided.translate(["Agur."]) == ["Adiós."]


def test_near_matches_lend_their_wording_and_the_scores_stay_the_models(aided, translator):
    texts = ["Gizonak 57 urte ditu.", "Neskak giltza galdu du kalean.", "Mahaia etxean dago."]
    results = list(aided.checked(texts))
    assert [result.candidates[0].text for result in results[:2]] == [
        "El varón tiene 57 años.",
        "La chica ha extraviado la llave en la calle.",
    ]
    assert [[use["used"] for use in result.memory] for result in results] == [[True], [True], []]
    for result, (candidates, confidence, _) in zip(results, translator.checked(texts), strict=True):
        assert result.confidence == pytest.approx(confidence, abs=1e-5)
        assert result.candidates[0].score == pytest.approx(candidates[0].score, abs=1e-5)


def test_guidance_spoils_no_right_line(aided, translator, pairs, monkeypatch):
    tested, stored = pairs[:100], pairs[100:1500]
    monkeypatch.setattr(aided, "memory", TranslationMemory(stored))
    terms = [("liburu", "libro"), ("etxe", "casa"), ("ogi", "pan"), ("gizon", "hombre")]
    monkeypatch.setattr(aided, "glossary", Glossary(terms, EU_ES))
    sources, references = zip(*tested, strict=True)
    results = list(aided.checked(sources))
    assert sum(bool(result.memory) for result in results) > 50
    own = translator.translate(sources)
    right = [row for row, reference in enumerate(references) if own[row] == reference]
    assert len(right) > 50
    assert [results[row].candidates[0].text for row in right] == [own[row] for row in right]


@pytest.mark.parametrize(("new", "taken"), [("El padre tuvo EPOC", True), ("EPOC tuvo", False)])
def test_a_sentence_translated_anew_must_keep_its_other_words(new, taken):
    source, draft = "Aitak BGBK izan zuen", "El padre tuvo un bloque"
    terms = [MissingTerm(source, term, GLOSSARY) for term in GLOSSARY.missing(source, draft)]
    assert source_showing(source, terms, "<{}>".format) == "Aitak <EPOC> izan zuen"
    assert keeps_the_rest(draft, new, terms, {terms[0].probes.without: "El padre tuvo"}) == taken


def test_a_hint_holds_until_its_phrase_is_said():
    def uniform(previous, position, state, memory):
        return Step(ops.zeros((1, 5)), None, state)

    step, state = hinted(uniform, State(()), phrase_hints([[3, 4]], 1, 2))
    bonuses = []
    for previous in 0, 4, 3, 2, 3, 4, 3:
        log_probs, _, state = step(ops.array([previous]), 0, state, None)
        bonuses.append((log_probs[0, 3:] - log_probs[0, 0]).numpy().round().tolist())
    assert bonuses == [[1, 0], [1, 0], [1, 2], [1, 0], [1, 2], [0, 0], [0, 0]]


def test_an_export_refuses_to_drop_them(aided, tmp_path):
    with pytest.raises(MtmError, match="cannot hold a glossary"):
        mtm_tf.export_savedmodel(aided, tmp_path / "export")
