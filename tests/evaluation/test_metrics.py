import json
import random

import pytest
import sacrebleu

from mtm_tf import MtmError, evaluate
from mtm_tf.cli.main import main
from mtm_tf.evaluation.metrics import quick_scores
from mtm_tf.evaluation.report import Report
from mtm_tf.evaluation.tables import Table
from mtm_tf.formats.writing import write_lines


def spoil(texts, share, seed):
    rng = random.Random(seed)
    return [" ".join(word for word in text.split() if rng.random() > share) for text in texts]


def test_scores_are_sacrebleus_and_the_test_tells_systems_apart(pairs):
    references = [target for _, target in pairs[:150]]
    base = spoil(references, 0.3, seed=0)
    systems = {
        "base": base,
        "same": base,
        "alike": spoil(references, 0.3, 1),
        "good": spoil(references, 0.1, 2),
    }
    scores = evaluate(systems, references)
    for name, lines in systems.items():
        assert scores[name]["bleu"].value == pytest.approx(
            sacrebleu.corpus_bleu(lines, [references]).score
        )
        assert scores[name]["chrf"].value == pytest.approx(
            sacrebleu.corpus_chrf(lines, [references]).score
        )
        assert 0.5 < scores[name]["chrf"].margin < 6
    p_values = {name: score["chrf"].p_value for name, score in scores.items()}
    assert (p_values["base"], p_values["same"]) == (None, 1)
    assert p_values["good"] < 0.01 < 0.05 < p_values["alike"]
    assert "tok:13a" in scores["base"]["bleu"].signature


def test_unequal_lengths_are_refused():
    with pytest.raises(MtmError, match="a has 1 lines, but the references have 2"):
        evaluate({"a": ["x"]}, ["x", "y"])


def test_text_stays_text_in_a_report(tmp_path):
    Report("", [], [Table("", ["source"], [["<script>"]])], [], [], {}).write(tmp_path)
    assert "&lt;script&gt;" in (tmp_path / "report.html").read_text()


@pytest.fixture
def bleu_of(tmp_path, capfd):
    def run(hypotheses, *references, flags=()):
        files = [tmp_path / str(place) for place in range(1 + len(references))]
        for path, lines in zip(files, [hypotheses, *references], strict=True):
            write_lines(path, lines)
        given = [f"--references={path}" for path in files[1:]]
        main(["evaluate", f"--hypotheses={files[0]}", *given, "--json", *flags])
        return json.loads(capfd.readouterr().out)[str(files[0])]["bleu"]

    return run


@pytest.mark.parametrize(
    ("text", "flags", "tokenizer"),
    [
        ("今天天气很好。", ["--target_lang=zh"], "zh"),
        ("今天天气很好。", [], "char"),
        ("วันนี้อากาศดีมาก", ["--target_lang=th"], "char"),
        ("Hoy llueve en 北京市区 y en Bilbao.", ["--target_lang=es"], "13a"),
    ],
)
def test_a_text_scores_100_against_itself_in_any_script(bleu_of, text, flags, tokenizer):
    bleu = bleu_of([text], [text], flags=flags)
    assert bleu["value"] == pytest.approx(100)
    assert f"tok:{tokenizer}|" in bleu["signature"]
    assert quick_scores([text], [text])["bleu"] == pytest.approx(100)


@pytest.mark.parametrize("code", ["ja", "ko"])
def test_a_missing_tokenizer_is_named(code, monkeypatch):
    monkeypatch.setattr(f"sacrebleu.tokenizers.tokenizer_{code}_mecab.MeCab", None)
    with pytest.raises(MtmError, match=rf"pip install 'sacrebleu\[{code}\]'"):
        evaluate({"a": ["x"]}, ["x"], target_lang=code)


def test_every_reference_is_used(bleu_of):
    lines = ["the cat sat on the mat", "a dog ran in the park"]
    bleu = bleu_of(lines, [lines[0], "nothing"], ["nothing", lines[1]])
    assert bleu["value"] == pytest.approx(100)
    assert "nrefs:2" in bleu["signature"]
    with pytest.raises(MtmError, match="Reference 2 has 1 lines"):
        evaluate({"a": lines}, lines, lines[:1])


def test_a_blank_reference_excuses_no_short_output(bleu_of):
    short, whole = ["a b c d", ""], ["a b c d e f g h i j", ""]
    assert bleu_of(short, whole, ["", ""])["value"] == bleu_of(short, whole)["value"] < 50
