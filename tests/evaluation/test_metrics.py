import random

import pytest
import sacrebleu

from mtm_tf import MtmError, evaluate
from mtm_tf.evaluation.report import Report
from mtm_tf.evaluation.tables import Table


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
