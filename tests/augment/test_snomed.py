"""The release here is made up: its ids and terms are not SNOMED CT's."""

import pytest

from mtm_tf import MtmError
from mtm_tf.augment.snomed import Release, read_snomed
from mtm_tf.cli.main import main
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages

NAME, SYNONYM = "900000000000003001", "900000000000013009"
PREFERRED, ACCEPTABLE = "900000000000548007", "900000000000549004"
ANY_CASE, KEEP_CASE = "900000000000448009", "900000000000017005"
COMMON = "id|effectiveTime|active|moduleId"
DESCRIPTION = f"{COMMON}|conceptId|languageCode|typeId|term|caseSignificanceId"
FILES = {
    "int/Snapshot/Terminology/sct2_Concept_Snapshot_INT_20200131.txt": [
        f"{COMMON}|definitionStatusId",
        *(f"{concept}|20200131|1|0|0" for concept in (1, 2, 4, 8, 9)),
        "3|20200131|0|0|0",
    ],
    "int/Full/Terminology/sct2_Concept_Full_INT_20200131.txt": ["never read"],
    "es/Snapshot/Terminology/sct2_Concept_SpanishExtensionSnapshot_INT_20200430.txt": [
        f"{COMMON}|definitionStatusId",
        "4|20200430|0|0|0",
    ],
    "int/Snapshot/Terminology/sct2_Relationship_Snapshot_INT_20200131.txt": [
        f"{COMMON}|sourceId|destinationId|relationshipGroup|typeId|characteristicTypeId|modifierId",
        "50|20200131|1|0|1|2|0|9|0|0",
        "51|20200131|0|0|2|1|0|8|0|0",
        "52|20200131|1|0|4|2|0|9|0|0",
    ],
    "int/Snapshot/Terminology/sct2_Description_Snapshot-en_INT_20200131.txt": [
        DESCRIPTION,
        f"60|20200131|1|0|9|en|{NAME}|Finding site (attribute)|{ANY_CASE}",
        f"61|20200131|1|0|8|en|{NAME}|Is a (attribute)|{ANY_CASE}",
    ],
    "es/Snapshot/Terminology/sct2_Description_SpanishExtensionSnapshot-es_INT_20200430.txt": [
        DESCRIPTION,
        f"70|20200430|1|0|1|es|{NAME}|fiebre de Zork (trastorno)|{ANY_CASE}",
        f"71|20200430|1|0|1|es|{SYNONYM}|Zorkitis|{ANY_CASE}",
        f'72|20200430|1|0|1|es|{SYNONYM}|ZK "roja (aguda)|{KEEP_CASE}',
        f"73|20200430|0|0|1|es|{SYNONYM}|retirado|{ANY_CASE}",
        *(f"8{c}|20200430|1|0|{c}|es|{SYNONYM}|zorko|{ANY_CASE}" for c in (2, 3, 4)),
    ],
    "es/Snapshot/Refset/der2_cRefset_LanguageSpanishExtensionSnapshot-es_INT_20200430.txt": [
        f"{COMMON}|refsetId|referencedComponentId|acceptabilityId",
        *(f"a{d}|20200430|1|0|0|{d}|{PREFERRED}" for d in (70, 71, 73, 82, 83, 84)),
        f"b|20200430|0|0|0|72|{PREFERRED}",
        f"c|20200430|1|0|0|72|{ACCEPTABLE}",
    ],
}


def write_release(folder, international="int", spanish="es", basque="eu.tsv"):
    for name, rows in FILES.items():
        edition, rest = name.split("/", 1)
        path = folder / {"int": international, "es": spanish}[edition] / rest
        write_lines(path, (row.replace("|", "\t") + "\r" for row in rows))
    terms = ["1\tzorkitis (trastorno)", "1\tzork-sukar", "2\tzorkur|zorkur", "3\tzahar", "4\tzahar"]
    write_lines(folder / basque, ["id\teu", *terms])


@pytest.fixture
def release(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_release(tmp_path)
    return Release(["int", "es"])


def test_preferred_terms_of_active_concepts(release):
    assert read_snomed(release, "eu.tsv", Languages("eu", "es")).term_pairs() == [
        ("zorkitis", "zorkitis"),
        ("zork-sukar", "zorkitis"),
        ("zorkur", "zorko"),
    ]


def test_all_synonyms_lose_only_their_semantic_tags(release):
    terms = read_snomed(release, "eu.tsv", Languages("es", "eu"), all_synonyms=True).terms["1"]
    assert {spanish for spanish, _ in terms} == {"fiebre de Zork", "zorkitis", 'ZK "roja (aguda)'}


def test_sentences_state_active_and_frequent_relations(release):
    flags = "--snomed int es --terms=eu.tsv --source_lang=eu --target_lang=es --output=out.tsv"
    main(["augment", "ontology", *flags.split(), "--min_relation_count=1"])
    _, *sentences = read_lines("out.tsv")
    starts = [sentence.split()[:2] for sentence in sentences]
    assert starts == [["Zorkitisa", "zorkurrean"], ["Zork-sukarra", "zorkurrean"]]
    with pytest.raises(SystemExit):
        main(["augment", "ontology", *flags.split(), "--min_relation_count=2"])


def test_half_a_release_and_a_rounded_id_are_named(release):
    with pytest.raises(MtmError, match="No relationship file"):
        read_snomed(Release(["es"]), "eu.tsv", Languages("eu", "es"))
    write_lines("eu.tsv", ["id\teu", "9,00E+17\tzork"])
    with pytest.raises(MtmError, match="line 2: the id is not all digits"):
        read_snomed(release, "eu.tsv", Languages("eu", "es"))
