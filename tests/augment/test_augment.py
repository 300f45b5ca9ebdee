import pytest

from mtm_tf import MtmError, Translator
from mtm_tf.augment import backtranslation
from mtm_tf.augment.ontology import Ontology, ontology_pairs
from mtm_tf.formats.dictionary import dictionary_pairs
from mtm_tf.formats.pairs import read_pairs
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages
from mtm_tf.languages.basque import inflect

EU_ES = Languages("eu", "es")


@pytest.mark.parametrize(
    ("term", "forms"),
    [
        ("birika", "birika|birikak|birikaren|birikan"),
        ("lepo", "lepoa|lepoak|lepoaren|lepoan"),
        ("gibel", "gibela|gibelak|gibelaren|gibelean"),
        ("hezur", "hezurra|hezurrak|hezurraren|hezurrean"),
        ("ur", "ura|urak|uraren|urean"),
        ("heste lodi", "heste lodia|heste lodiak|heste lodiaren|heste lodian"),
        ("gau", "gaua|gauak|gauaren|gauean"),
        ("DNA", "DNA|DNAk|DNAren|DNAn"),
        ("GIB", "GIBa|GIBak|GIBaren|GIBean"),
        ("PCR", "PCRa|PCRak|PCRaren|PCRan"),
        ("T5", "T5a|T5ak|T5aren|T5ean"),
        ("COVID-19", "COVID-19a|COVID-19ak|COVID-19aren|COVID-19an"),
    ],
)
def test_basque_inflection(term, forms):
    cases = "absolutive", "ergative", "genitive", "inessive"
    assert [inflect(term, case) for case in cases] == forms.split("|")


def test_dictionary_synonyms_are_crossed(tmp_path):
    write_lines(tmp_path / "d.tsv", ["gorako | okada\tvómito", "okada\tvómito", "min\t"])
    assert dictionary_pairs([tmp_path / "d.tsv"], EU_ES) == [
        ("gorako", "vómito"),
        ("okada", "vómito"),
    ]


@pytest.fixture
def ontology(tmp_path):
    write_lines(
        tmp_path / "c.tsv",
        ["ID\teu\tes", "1\tpneumonia\tneumonía", "2\tbirika\tpulmón", "3\t\tvirus"],
    )
    relations = ["1\tFinding site\t2", "1\tcausative_agent\t3", "1\toccurrence\t2", "1\tis_a\t9"]
    write_lines(tmp_path / "r.tsv", ["source\trelation\ttarget", *relations])
    return tmp_path / "c.tsv", tmp_path / "r.tsv"


def test_a_concept_gives_one_of_its_usable_relations_templates(ontology):
    drawn = [ontology_pairs(Ontology.read(*ontology, EU_ES), seed=seed) for seed in range(12)]
    assert {pair for (pair,) in drawn} == {
        ("Pneumonia birikan gertatzen da.", "Neumonía ocurre en pulmón."),
        ("Pneumonia birikan aurkitzen da.", "Neumonía se encuentra en pulmón."),
    }
    assert ontology_pairs(Ontology.read(*ontology, EU_ES.reverse()), seed=0) == [drawn[0][0][::-1]]


def test_templates_serve_another_language_pair(ontology, tmp_path):
    write_lines(ontology[0], ["id\tde\ten", "1\tOtitis\totitis", "2\tOhr\tear"])
    (path := tmp_path / "t.yaml").write_text(
        'Finding site:\n- {de: "{x} betrifft: {y}.", en: "{x} affects the {y}."}'
    )
    german = Ontology.read(*ontology, Languages("de", "en"))
    assert ontology_pairs(german, templates=path) == [
        ("Otitis betrifft: Ohr.", "Otitis affects the ear.")
    ]
    for sentence, cause in (
        ("{x} {y:dative}", "no case"),
        ("{x.term} {y}", "slots"),
        ("{x", "brace"),
    ):
        path.write_text(f'is_a: {{de: "{sentence}", en: "{{x}} {{y}}"}}')
        with pytest.raises(MtmError, match=cause):
            ontology_pairs(german, templates=path)


def test_ids_saved_as_decimals_still_match_and_a_wrong_separator_is_named(tmp_path):
    concepts, relations = tmp_path / "concepts.tsv", tmp_path / "relations.tsv"
    write_lines(concepts, ["id\teu\tes", "1\tbirika\tpulmón", "1.0\tminbizi\tcáncer"])
    write_lines(relations, ["source\trelation\ttarget", "1.0\tis_a\t1.0", "2.0\tis_a\t1"])
    ontology = Ontology.read(concepts, relations, EU_ES)
    assert list(ontology.terms) == ["1", "1.0"]
    assert [(source, target) for source, _, target in ontology.relations] == [
        ("1.0", "1.0"),
        ("2", "1"),
    ]
    write_lines(relations, ["source;relation;target", "1;is_a;1"])
    with pytest.raises(MtmError, match="Separate them with tabs"):
        Ontology.read(concepts, relations, EU_ES)


def test_rare_relations_are_left_out(ontology):
    with pytest.raises(MtmError, match=r"min_relation_count \(1\)"):
        ontology_pairs(Ontology.read(*ontology, EU_ES), min_relation_count=1)


def test_backtranslation_resumes_to_the_same_pairs(trained_run, pairs, tmp_path, monkeypatch):
    sentences = [source for source, _ in pairs if source.endswith(".")][:9]
    text = tmp_path / "text.eu"
    write_lines(text, [" ".join(sentences[:3]), "", "-", *sentences])
    monkeypatch.setattr(backtranslation, "CHUNK_TEXTS", 3)
    calls, translate = [], Translator.translate

    def stop_at_the_fifth_call(self, texts, **options):
        calls.append(texts)
        if len(calls) == 5:
            raise KeyboardInterrupt
        return translate(self, texts, **options)

    def run(name):
        backtranslation.backtranslate(
            trained_run, [text], tmp_path / name, sample=True, temperature=2
        )
        return list(read_pairs(tmp_path / name, Languages("es", "eu")))

    monkeypatch.setattr(Translator, "translate", stop_at_the_fifth_call)
    whole = run("whole.tsv")
    with pytest.raises(KeyboardInterrupt):
        run("resumed.tsv")
    assert run("resumed.tsv") == whole
    assert len(calls) == 7
    assert sorted(real for _, real in whole) == sorted(sentences)
    assert {path.name for path in tmp_path.iterdir()} == {"text.eu", "whole.tsv", "resumed.tsv"}
