import functools
import hashlib
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from mtm_tf import MtmError
from mtm_tf.experiments.run import main
from mtm_tf.experiments.sentiment import systems
from mtm_tf.experiments.sentiment.manifest import Data
from mtm_tf.files import read_json

FEWER_SYSTEMS = [
    "parallel_shares=[1]",
    "methods.reinforce=null",
    "methods.constant=null",
    "methods.default.settings.policy.epochs=0",
    "methods.mo_reinforce.budgets=[700, 5000]",
    "label_curve={methods: [mo_reinforce], shares: [1]}",
]


def test_adapting_helps_on_the_sample_and_a_second_run_repeats_nothing(
    tmp_path, capsys, monkeypatch
):
    flags = ["--exp=it_en_sentiment", f"--out={tmp_path}", "--set", *FEWER_SYSTEMS]
    main(flags)
    printed = capsys.readouterr().out
    assert "synthetic" in printed
    rows = read_json(tmp_path / "results.json")["rows"]
    names = ["generic", *["mo_reinforce"] * 2, "default", "untranslated", "english", "original"]
    assert [row["name"] for row in rows] == names
    assert rows[1]["runs"][0]["calls"] <= 700 < rows[2]["runs"][0]["calls"]
    assert rows[3]["test"]["gain"]["value"] > rows[3]["test"]["gain"]["margin"]
    assert rows[3]["test"]["gap_closed"] > 0.5
    assert (tmp_path / "report.html").read_text().count("data:image/png") == 3

    monkeypatch.setattr(systems, "Adaptation", lambda *_: pytest.fail("It trained again."))
    main(flags)
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize("language", ["de", "it"])
def test_the_public_manifests_are_valid_at_paper_scale(language, capsys):
    main([f"--exp={language}_en_sentiment", "--data=public", "--scale=paper", "--dry_run"])
    plan = yaml.safe_load(capsys.readouterr().out)
    assert plan["data"]["english_train"][0].startswith("tfds://sentiment140")
    assert plan["classifier_init"].endswith("bert-base-uncased")


def read(folder, **roles):
    manifest = {"source_lang": "de", "translator": "any", "classifier": "any", **roles}
    (folder / "manifest.yaml").write_text(yaml.safe_dump(manifest))
    return Data(folder / "manifest.yaml", None)


def test_parts_of_parallel_labelled_files_stay_aligned(tmp_path):
    for language in "de", "en":
        lines = (f"{language}{n} ||| {[0.3, 0.5, 0.7][n // 10]}\n" for n in range(30))
        (tmp_path / language).write_text("".join(lines))
    parts = {"train": ("de", [0, 0.5]), "test": ("de", [0.5, 1]), "english_test": ("en", [0.5, 1])}
    roles = {
        k: {"file": file, "part": part, "separator": "|||"} for k, (file, part) in parts.items()
    }
    data = read(tmp_path, labels={0.3: "negative", 0.7: "positive"}, **roles)
    train, test, english = map(data.examples, parts)
    assert len(set(train + test)) == 20
    assert [(text.replace("de", "en"), label) for text, label in test] == english
    assert {label for _, label in test} == {"negative", "positive"}


def test_downloads_are_unzipped_and_pinned(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("x.de", "Ja __eou__ Nein\n")
        archive.writestr("../x.en", "Yes __eou__ No\n")
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a.zip"
        parallel = {"file": f"{url}#x.de,{url}#../x.en", "split_at": " __eou__ "}

        def pairs(pin):
            data = read(tmp_path, train="unread", parallel=parallel, checksums={url: pin})
            return list(data.pairs("parallel"))

        with pytest.raises(MtmError, match="does not match"):
            pairs("0" * 64)
        right = hashlib.sha256((tmp_path / "a.zip").read_bytes()).hexdigest()
        assert pairs(right) == [("Ja", "Yes"), ("Nein", "No")]
        server.shutdown()
    assert [path.parent.parent.name for path in tmp_path.rglob("x.en")] == ["mtm_tf"]
