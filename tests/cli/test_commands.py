import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import tensorflow as tf

from mtm_tf.cli.main import main
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.writing import write_lines

MTM = Path(sys.executable).with_name("mtm")
LANGUAGES = "--source_lang=eu --target_lang=es"
WITHOUT_TENSORFLOW = (
    "import sys; sys.modules['tensorflow'] = None; from mtm_tf.cli.main import main; main()"
)


def test_translate_uses_the_standard_streams_and_is_quiet(trained_run):
    text = "\ufeffMahaia etxean dago.\r\n\r\nMahaia\u2028etxean dago."
    # oneDNN, the default on many processors, announces itself whatever the log level.
    environment = {**os.environ, "TF_ENABLE_ONEDNN_OPTS": "1"}
    del environment["TF_CPP_MIN_LOG_LEVEL"]
    done = subprocess.run(
        [MTM, "translate", f"--model={trained_run}"],
        input=text.encode(),
        capture_output=True,
        env=environment,
    )
    assert done.stdout.decode() == "La mesa está en la casa.\n\nLa mesa está en la casa.\n"
    assert (done.returncode, done.stderr) == (0, b"0 of 3 lines need review.\n")


def test_json_gives_the_n_best(trained_run, tmp_path, capfd):
    write_lines(tmp_path / "in", ["Mahaia etxean dago."])
    main(
        [
            "translate",
            f"--model={trained_run}",
            f"--input={tmp_path / 'in'}",
            "--n_best=3",
            "--json",
        ]
    )
    result = json.loads(capfd.readouterr().out)
    assert result["translation"] == "La mesa está en la casa."
    assert [other["score"] < result["score"] for other in result["alternatives"]] == [True, True]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("translate --model=missing", "neither a model folder"),
        ("translate --model={run} --input=missing", "No such file"),
        ("translate --model={run} --beam=0", "beam"),
        ("translate --model={run} --input=a --output=a", "would overwrite"),
        ("translate --model={run} --source_lang=es", "only from eu to es"),
        (f"augment dictionary --input=a,b {LANGUAGES} --output=a", "would overwrite"),
        ("translate", "--model"),
        ("classify --classifier=missing", "not a classifier"),
        (f"train --train=a {LANGUAGES} --out=new", "a, line 1: expected 2 columns"),
        (f"train --train=a {LANGUAGES} --out=new --set training.step=1", "nearest is 'steps'"),
        (
            f"train --train=a {LANGUAGES} --out=new --init={{run}} --arch=gru",
            "fixes the architecture",
        ),
        ("augment backtranslate --model={run} --input=missing --output=b", "No such file"),
        ("classify --classifier=json:loads --input=a --n_best=2", "together with a translator"),
        (
            "adapt --model={run} --classifier=json:loads --train=a --out=new",
            "no header with the columns text",
        ),
        ("adapt --model={run} --classifier=c --train=a --out=new --set guards=1", "is 'guard'"),
        ("classifier --init=hf://a/b --train=a --out=new", "no header with the columns text"),
        ("export --model={run} --out=.", "not empty"),
    ],
)
def test_a_mistake_is_one_line_and_needs_no_tensorflow(trained_run, tmp_path, arguments, cause):
    write_lines(tmp_path / "a", ["text"])
    command = [sys.executable, "-c", WITHOUT_TENSORFLOW, *arguments.format(run=trained_run).split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (
            tf.errors.ResourceExhaustedError(None, None, "a; No space left on device"),
            2,
            "Free some",
        ),
        (KeyboardInterrupt(), 130, "Interrupted"),
    ],
)
def test_a_full_disk_or_ctrl_c_leaves_no_half_export(
    trained_run, tmp_path, monkeypatch, capfd, fault, status, message
):
    def save(_module, folder, **_):
        write_lines(Path(folder, "half"), [])
        raise fault

    monkeypatch.setattr(tf.saved_model, "save", save)
    with pytest.raises(SystemExit, match=str(status)):
        main(["export", f"--model={trained_run}", f"--out={tmp_path / 'out'}"])
    assert message in capfd.readouterr().err
    assert not list(tmp_path.iterdir())


def test_evaluate_compares_systems(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_lines("good", ["La mesa está en la casa."] * 5)
    write_lines("bad", ["La silla está en el monte."] * 5)
    arguments = ["evaluate", "--hypotheses=bad", "--hypotheses=good", "--references=good"]
    main([*arguments, "--json"])
    assert json.loads(capsys.readouterr().out)["good"]["chrf"]["value"] == 100
    main(arguments)
    assert "100.0 ± 0.0 (p = 0.001)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        (f"dictionary --input=dictionary.tsv {LANGUAGES}", 35),
        (f"ontology --concepts=concepts.tsv --relations=relations.tsv {LANGUAGES}", 101),
        ("backtranslate --model={run} --input=records.es --limit=7 --beam=1", 8),
    ],
)
def test_augment_writes_pairs(sample, trained_run, tmp_path, monkeypatch, arguments, lines):
    monkeypatch.chdir(sample)
    main(["augment", *arguments.format(run=trained_run).split(), f"--output={tmp_path / 'p.tsv'}"])
    assert [line.count("\t") for line in read_lines(tmp_path / "p.tsv")] == [1] * lines
