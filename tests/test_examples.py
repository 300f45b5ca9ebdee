"""Runs the README's and the guides' examples, on the sample and with a few steps of training.

Local stand-ins replace hub models, the service and Apertium. An experiment is only a dry run.
"""

import io
import re
import shlex
import shutil
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path

import openpyxl
import pytest
import yaml

import mtm_tf
from mtm_tf.cli.main import main as mtm
from mtm_tf.config.adaptation import AdaptConfig
from mtm_tf.experiments.run import main as experiment
from mtm_tf.files import read_json, write_json
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.writing import write_lines
from mtm_tf.workflows import train as run
from tests.augment.test_snomed import write_release
from tests.rewards.test_service import server  # noqa: F401

ROOT = Path(__file__).parents[1]
GUIDES = "adapting", "classifying", "domain", "training", "translating", "checking", "serving"
PAGES = ["README.md", *(f"docs/{name}.md" for name in (*GUIDES, "pretrained", "keras", "guidance"))]
STAND_INS = {
    "hf://google/flan-t5-small": "runs/de-en",
    "hf://Helsinki-NLP/opus-mt-eu-es": "runs/eu-es",
    "hf://google-bert/bert-base-uncased": "bert",
    "hf://distilbert/distilbert-base-uncased-finetuned-sst-2-english": "models/sentiment",
    "apertium -u eu-es": "cat",
    "--min_relation_count=10000": "--min_relation_count=0",
    "filled/*.xlsx": "filled/1.xlsx filled/2.xlsx",
}
COPIES = {
    "general.tsv": ["pairs.tsv", "corpora/a.tsv.gz"],
    "dev.tsv": ["clinic.tsv", "terms.tsv", "news.tsv"],
}
TMX = """<tmx><body><tu><tuv xml:lang="eu"><seg>Sukarrik ez.</seg></tuv>
<tuv xml:lang="es"><seg>Sin fiebre.</seg></tuv></tu></body></tmx>"""


@pytest.fixture(scope="module")
def user_files(sample, tweets, trained_run, tmp_path_factory):
    """What the pages take the reader to have."""
    folder = shutil.copytree(sample, tmp_path_factory.mktemp("examples") / "files")
    for name, count in {"general.tsv": 400, "dev.tsv": 9, "records.es": 30}.items():
        write_lines(folder / name, list(read_lines(sample / name))[:count])
    for original, names in COPIES.items():
        for name in names:
            write_lines(folder / name, read_lines(folder / original))
    basque, spanish = zip(
        *(row.split("\t") for row in read_lines(sample / "test.tsv")), strict=True
    )
    for name in "notes.eu", "records.eu", "test.eu":
        write_lines(folder / name, basque[1:9])
    for name in "test.es", "test.out", "old.es", "new.es":
        write_lines(folder / name, spanish[1:9])
    for name in "glossary.csv", "terms.csv":
        shutil.copy(sample / "dictionary.tsv", folder / name)
    (folder / "earlier.tmx").write_text(TMX)
    shutil.copy(ROOT / "mtm_tf/augment/relations.yaml", folder / "sentences.yaml")
    write_release(folder, "international", "spanish", "basque.tsv")

    shutil.copytree(tweets / "bert", folder / "bert")
    for name, role in ("tweets.csv", "dev"), ("english.csv", "english_test"):
        rows = read_lines(tweets / f"{role}.tsv")
        write_lines(folder / name, (re.sub("(pos|neg)[ia]tive$", r"\1", row) for row in rows))
    for name in "new.de", "tweets.txt":
        write_lines(folder / name, ["das Essen ist gut"])
    mtm_tf.train_classifier(
        folder / "bert", folder / "english.csv", out=folder / "models/sentiment"
    )
    shutil.copytree(trained_run / "model", folder / "runs/eu-es")
    card = shutil.copytree(trained_run / "model", folder / "runs/de-en") / "config.json"
    write_json(card, read_json(card) | {"source_lang": "de", "target_lang": "en"})
    return folder


@pytest.fixture
def reader(user_files, server, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(shutil.copytree(user_files, tmp_path / "files"))
    url = f"http://127.0.0.1:{server.server_port}"
    service = {"url": url, "body": {"inputs": "{texts}"}, "answer": "results"}
    Path("service.yaml").write_text(yaml.safe_dump(service))

    def brief_training(arch, _scale, start, overrides, usual=run.resolve_config):
        config = usual(arch, "tiny", start, overrides)
        return config.replace(training={"steps": 1}, search={"max_length_ratio": 0.5})

    def brief_adaptation(*arguments, usual=AdaptConfig.load):
        warm_start = {"epochs": 0.1, "min_steps": 0, "probes": 5, "max_words": 1}
        brief = {"warm_start": warm_start, "policy.epochs": 0, "search.beam": 1}
        return usual(*arguments, brief)

    monkeypatch.setattr(run, "resolve_config", brief_training)
    monkeypatch.setattr(AdaptConfig, "load", brief_adaptation)


def run_command(line, monkeypatch):
    words, typed, output = shlex.split(line, comments=True), b"", None
    if words[0] == "echo":
        typed, words = words[1].encode(), words[3:]
    if ">" in words:
        *words, _, output = words
    if "<" in words:
        *words, _, name = words
        typed = Path(name).read_bytes()
    if words[:3] == ["mtm", "rate", "score"]:
        fill_sheets()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
    with (
        Path(output).open("w") if output else nullcontext(sys.stdout) as file,
        redirect_stdout(file),
    ):
        if words[0] == "mtm":
            mtm(words[1:])
        elif words[:3] == ["python", "-m", "mtm_tf.experiments.run"]:
            experiment([*words[3:], "--dry_run"])
        else:
            assert words[0] == "make"
    if output:
        assert Path(output).read_bytes().count(b"\n") == typed.count(b"\n")


def fill_sheets():
    Path("filled").mkdir()
    for number, path in enumerate(sorted(Path("study").glob("*.xlsx")), 1):
        workbook = openpyxl.load_workbook(path)
        header, *rows = workbook.worksheets[0].rows
        column = [cell.value for cell in header].index("fluency")
        for row in rows:
            row[column].value = 4
        workbook.save(f"filled/{number}.xlsx")


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, reader, monkeypatch):
    text = (ROOT / page).read_text(encoding="utf-8").replace("\\\n", "")
    for name, stand_in in STAND_INS.items():
        text = text.replace(name, stand_in)
    blocks = re.findall(r"```(sh|python|yaml)\n(.*?)```", text, re.DOTALL)
    if page == "docs/keras.md":
        # Its first example runs on two devices, in tests/training/two_devices.py.
        del blocks[0]
    assert blocks
    for language, code in blocks:
        # Each example stands alone, so it starts without what it will make.
        made = re.findall(r'\bout="?([\w/-]+)', code)
        for folder in made:
            shutil.rmtree(folder, ignore_errors=True)
        if language == "python":
            exec(code, {})
        elif language == "sh":
            for line in filter(None, code.splitlines()):
                run_command(line, monkeypatch)
        elif "source_lang" in yaml.safe_load(code):
            Path("manifest.yaml").write_text(code)
        assert "experiments.run" in code or all(Path(folder).is_dir() for folder in made)
