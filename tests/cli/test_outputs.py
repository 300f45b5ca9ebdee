"""What a command writes destroys nothing, and is no more open than what it read."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tensorflow as tf

from mtm_tf.cli.main import main
from mtm_tf.experiments.domain.inputs import opened
from mtm_tf.files import as_private_as, write_json
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.writing import write_lines

LANGUAGES = "--source_lang=eu --target_lang=es"
STORED = Path(__file__).parents[1] / "stored_models" / "format1-gru"
CLASSIFY = f"{sys.executable} -c 'from mtm_tf.cli.main import main; main()' classify"
CLASSIFY += " --classifier=labeller:label"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    earlier = os.umask(0o022)
    shutil.copytree(STORED, "m", copy_function=shutil.copyfile)
    Path("m").chmod(0o755)
    write_lines("labeller.py", ["def label(texts): return ['good' for _ in texts]"])
    write_lines("x.eu", ["Mahaia etxean dago."])
    write_lines("terms.tsv", ["eu\tes", "mahai\tmesa"])
    write_lines("release/sct2_Concept_Snapshot.txt", ["id"])
    Path("link").symlink_to("x.eu")
    Path("config.png").symlink_to("m/config.json")
    yield tmp_path
    assert os.umask(earlier) == 0o022


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def mode(path):
    return Path(path).stat().st_mode & 0o777


def shell(line):
    paths = os.pathsep.join([".", str(Path(__file__).parents[2])])
    environment = {**os.environ, "PYTHONPATH": paths, "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(["bash", "-c", line], capture_output=True, text=True, env=environment)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("translate --model=m --input=x.eu --output=link", "overwrite the input x.eu"),
        ("translate --model=m --input=x.eu --output=m/config.json", "part of the model"),
        ("translate --model=m --input=x.eu --output=m/lexicon.json", "part of the model"),
        ("translate --model=m --input=x.eu --memory=terms.tsv --output=terms.tsv", "overwrite"),
        ("translate --model=m --input=x.eu --output=release", "is a folder"),
        ("translate --model=m --input=x.eu --output=new/", "is a folder"),
        ("translate --model=m --input=x.eu --output=x.eu/deep/out", "x.eu is a file"),
        ("classify --classifier=labeller:label --input=x.eu --output=labeller.py", "overwrite"),
        ("classify --classifier=m --input=x.eu --output=m/weights.safetensors", "of the model"),
        ("attention --model=m --input=x.eu --output=config.png", "part of the model"),
        ("export --model=m --out=x.eu/export", "x.eu is a file"),
        ("augment backtranslate --model=m --input=x.eu --output=m/subwords.model", "of the model"),
        ("augment backtranslate --model=m --input=x.eu --output=release", "is a folder"),
        (f"augment lexicon --dictionary=terms.tsv {LANGUAGES} --output=terms.tsv", "overwrite"),
        (f"augment command --program=false --input=x.eu {LANGUAGES} --output=a.csv", "with .tsv"),
        (
            f"augment dictionary --snomed=release --terms=terms.tsv {LANGUAGES} "
            "--output=release/sct2_Concept_Snapshot.txt",
            "overwrite",
        ),
    ],
)
def test_an_output_that_would_lose_something_is_refused(arguments, cause, capfd):
    before = contents()
    with pytest.raises(SystemExit, match="2"):
        main(arguments.split())
    assert cause in capfd.readouterr().err
    assert contents() == before


@pytest.mark.parametrize("streams", ["--output=x.eu < x.eu", "< x.eu >> x.eu"])
def test_so_is_one_that_the_shell_has_opened_as_the_input(streams):
    before, done = contents(), shell(f"{CLASSIFY} {streams}")
    assert done.returncode == 2
    assert "would overwrite the file on standard input" in done.stderr
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "echo before > log; {} --output=/dev/stdout >> log; echo after >> log",
        "echo before > log; {} --output=/dev/fd/7 7>> log; echo after >> log",
        "(echo before; {} --output=log; echo after) > log",
    ],
)
def test_an_output_that_the_shell_has_opened_is_added_to(line):
    assert shell(line.format(f"{CLASSIFY} --input=x.eu")).stderr == ""
    assert list(read_lines("log")) == ["before", "good", "after"]


def test_results_may_lie_beside_a_model_and_be_made_again():
    for _ in range(2):
        main(["classify", "--classifier=labeller:label", "--input=x.eu", "--output=m/a.json.gz"])
    assert (list(read_lines("m/a.json.gz")), mode("m/a.json.gz")) == (["good"], 0o644)


@pytest.mark.parametrize(
    "arguments",
    [
        "classify --classifier=labeller:label --input=x.eu",
        f"augment lexicon --input=x.eu {LANGUAGES}",
        f"augment dictionary --input=x.eu,x.eu {LANGUAGES}",
        f"augment command --program=cat --input=x.eu {LANGUAGES}",
        "augment backtranslate --model=m --input=x.eu --beam=1 --no-keep_numbers",
    ],
)
def test_an_output_is_as_private_as_its_input_even_if_it_was_there(arguments):
    Path("x.eu").chmod(0o600)
    Path("out").touch(0o644)
    main([*arguments.split(), "--output=out"])
    assert mode("out") == 0o600
    assert not Path("out.parts").exists()


def test_a_private_file_on_standard_input_counts_too():
    Path("x.eu").chmod(0o640)
    shell(f"{CLASSIFY} --output=out < x.eu")
    assert mode("out") == 0o640


def test_another_group_s_file_is_not_opened_to_ours(monkeypatch):
    Path("x.eu").chmod(0o640)
    monkeypatch.setattr(os, "getegid", lambda: Path("x.eu").stat().st_gid + 1)
    with as_private_as(["x.eu"]):
        write_lines("out", [])
    assert mode("out") == 0o600


@pytest.mark.parametrize("private", ["m/weights.safetensors", "export"])
def test_an_export_is_as_private_as_its_model_and_its_folder(private, monkeypatch):
    monkeypatch.setattr(tf.saved_model, "save", lambda _, path, **__: Path(path).mkdir())
    Path("export").mkdir()
    Path(private).chmod(0o700)
    main(["export", "--model=m", "--out=export"])
    assert mode("export") == 0o700


def test_an_experiment_is_as_private_as_its_data():
    Path("terms.tsv").chmod(0o600)
    roles = ["source_lang: eu", "target_lang: es", "general: terms.tsv", "dev: terms.tsv"]
    write_lines("manifest.yaml", roles)
    with opened("manifest.yaml", None, Path("run")):
        write_json(Path("run/results.json"), {})
    assert (mode("run"), mode("run/results.json")) == (0o700, 0o600)


def test_backtranslation_leaves_a_folder_that_is_not_its_own(capfd):
    write_lines("out.parts/mine", ["text"])
    with pytest.raises(SystemExit, match="2"):
        main(["augment", "backtranslate", "--model=m", "--input=x.eu", "--output=out"])
    assert "holds other files" in capfd.readouterr().err
    assert list(read_lines("out.parts/mine")) == ["text"]
