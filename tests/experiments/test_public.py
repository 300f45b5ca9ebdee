import json
import zipfile
from pathlib import Path

from mtm_tf.experiments.domain import public
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.pairs import read_pairs
from mtm_tf.formats.tables import read_columns
from mtm_tf.languages import Languages


def test_the_clinical_sets_are_rebuilt_from_their_offsets(tmp_path, monkeypatch):
    """The archives are made up, in the publishers' layout."""
    tables = Path(public.__file__).parent.glob("*.spans.tsv")
    names = {
        name
        for table in tables
        for row in read_columns(table, ["eu_doc", "es_doc"])
        for name in row
    }
    text = "\n" + "".join(f"{n:05} \t" for n in range(0, 30_000, 6))
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name in names:
            folder = "Basque/layer1" if name.startswith("EU") else "Spanish/layer3"
            content = json.dumps({"source": "Saio klinikoak", "text": text})
            archive.writestr(f"E3C/data_collection/{folder}/{name}.json", content)
        case = json.dumps({"source": "SciELO", "text": "Un caso."})
        archive.writestr("E3C/data_collection/Spanish/layer3/ES1.json", case)
        archive.writestr(
            "C/datasets/final_dataset_v3_to_publish/dev/text_files/1.txt", "Otro.\nMás."
        )
    monkeypatch.setattr(public, "download", lambda *_: tmp_path / "all.zip")

    folder = public.write_public(tmp_path / "out").parent
    dev, test = (
        list(read_pairs(folder / f"{s}.tsv", Languages("eu", "es"))) for s in ("dev", "test")
    )
    assert (len(dev), len(test)) == (201, 203)
    assert dev[0] == ("8 00024 00030 00036", "00024 00030 00")
    assert list(read_lines(folder / "cases.es")) == ["Un caso.", "Otro.", "Más."]
