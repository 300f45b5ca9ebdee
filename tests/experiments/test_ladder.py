import re
from itertools import islice

import pytest
import yaml

from mtm_tf import Translator, export_savedmodel
from mtm_tf.experiments.domain import pipeline
from mtm_tf.experiments.eu_es_backtranslation.config import Rungs
from mtm_tf.experiments.run import main
from mtm_tf.files import read_json
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.pairs import read_pairs, write_pairs
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages

MARKER = "Goikoetxeandia"


def test_the_sample_ladder_climbs_and_a_second_run_repeats_nothing(tmp_path, capsys, monkeypatch):
    main(["--exp=eu_es_backtranslation", f"--out={tmp_path}"])
    printed = capsys.readouterr().out
    assert "synthetic" in printed
    assert "--data=MANIFEST.yaml" in printed

    results = read_json(tmp_path / "results.json")
    forward, reverse = results["directions"]["eu-es"], results["directions"]["es-eu"]
    assert list(forward) == [
        "copy",
        "general",
        "dictionary",
        "ontology",
        "backtranslation",
        "best",
        "control",
    ]
    assert list(reverse) == ["copy", "general", "dictionary", "ontology", "control"]
    chrf = {name: row["test"]["chrf"]["value"] for name, row in forward.items()}
    assert chrf["general"] + 5 < chrf["dictionary"] < chrf["backtranslation"] - 5
    assert chrf["best"] > chrf["dictionary"] + 5
    assert forward["control"]["updates"] == forward["backtranslation"]["updates"]
    assert forward["backtranslation"]["test"]["chrf_gain"]["p_value"] < 0.05
    assert (tmp_path / "report.html").read_text().count("data:image/png") == 2

    monkeypatch.setattr(pipeline, "train", lambda *_, **__: pytest.fail("It trained again."))
    main([f"--out={tmp_path}"])
    assert capsys.readouterr().out == printed
    with pytest.raises(pytest.fail.Exception):
        main([f"--out={tmp_path}", "--set", "rungs.backtranslation.training.steps=7"])


def test_other_tests_rivals_and_text_in_the_source_language(sample, tmp_path):
    languages = Languages("eu", "es")
    general, test = (list(read_pairs(sample / f"{n}.tsv", languages)) for n in ("general", "test"))
    write_pairs(tmp_path / "news.tsv", [("zaldia", "ZALDIA"), general[0]], languages)
    write_pairs(tmp_path / "dev.tsv", test[:3], languages)
    write_lines(tmp_path / "text.eu", [source for source, _ in test[3:6]])
    roles = {
        "general": str(sample / "general.tsv"),
        "dictionary": str(sample / "dictionary.tsv"),
        "source_monolingual": "text.eu",
        "dev": "dev.tsv",
        "other_tests": {"news": "news.tsv"},
    }
    manifest, out = tmp_path / "mine.yaml", tmp_path / "out"
    manifest.write_text(yaml.safe_dump({"source_lang": "eu", "target_lang": "es", **roles}))
    steps = [f"rungs.{rung}.training.steps=1" for rung in Rungs.model_fields]
    quick = ["from_scratch=true", "run.search.beam=1", "rivals.eu-es.Upper=tr a-z A-Z"]
    quick += ["second_systems.eu-es=rev"]
    main([f"--data={manifest}", "--scale=tiny", f"--out={out}", "--set", *steps, *quick])

    results = read_json(out / "results.json")
    assert list(results["directions"]["es-eu"]) == [
        "copy",
        "general",
        "dictionary",
        "backtranslation",
        "best",
    ]
    (made,) = out.glob("text/es-eu.second_system.*/pairs.tsv")
    assert all(basque == spanish[::-1] for basque, spanish in read_pairs(made, languages))
    assert results["pairs"]["test_news"] == 1
    assert results["directions"]["eu-es"]["rival: Upper"]["test_news"]["chrf"]["value"] == 100


def test_a_manifest_skips_missing_roles_and_keeps_text_private(sample, tmp_path, capfd):
    roles = {"general": "gener*.tsv", "monolingual": "records.es"}
    roles |= {role: f"{role}.tsv" for role in ("dictionary", "dev", "test")}
    for name in "general.tsv", "dictionary.tsv", "dev.tsv", "test.tsv", "records.es":
        header, first, *rest = islice(read_lines(sample / name), 1000)
        marked = re.sub(r"^|(?<=\t)", f"{MARKER} ", first)
        write_lines(tmp_path / "data" / name, [header, marked, *rest])
    manifest, out = tmp_path / "mine.yaml", tmp_path / "out"
    manifest.write_text(yaml.safe_dump({"source_lang": "eu", "target_lang": "es", **roles}))
    steps = [f"rungs.{rung}.training.steps=2" for rung in Rungs.model_fields]
    flags = [f"--data={manifest}", f"--data_dir={tmp_path}/data", "--scale=tiny", f"--out={out}"]
    main([*flags, "--set", *steps, "from_scratch=true", "score_test=false"])

    results = read_json(out / "results.json")
    rows = results["directions"]["eu-es"]
    assert list(rows) == ["copy", "general", "dictionary", "backtranslation", "best"]
    assert rows["dictionary"]["updates"] == 2
    assert "test" not in rows["copy"]
    export_savedmodel(Translator.load(out / rows["best"]["model"]), out / "export")
    files = [path for path in out.rglob("*") if path.is_file()]
    holders = [path for path in files if MARKER.lower().encode() in path.read_bytes().lower()]
    assert holders
    assert all(path.is_relative_to(out / "text") for path in holders)
    assert (out / "text").stat().st_mode & 0o077 == 0
    assert MARKER not in "".join(capfd.readouterr())


@pytest.mark.parametrize("scale", ["tiny", "cpu", "paper"])
def test_a_dry_run_writes_nothing(scale, tmp_path, capsys):
    main([f"--scale={scale}", f"--out={tmp_path / 'out'}", "--dry_run"])
    assert yaml.safe_load(capsys.readouterr().out)["scale"] == scale
    assert not (tmp_path / "out").exists()


def test_a_mistake_in_a_late_rung_is_found_at_once(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main([f"--out={tmp_path}", "--set", "rungs.backtranslation.training.step=1"])
    assert "nearest is 'steps'" in capsys.readouterr().err
