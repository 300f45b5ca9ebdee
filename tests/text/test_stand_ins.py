import random

import pytest
import tensorflow as tf

from mtm_tf.checks.spans import SPAN, out_of_order, spans_in
from mtm_tf.text.capitals import in_capitals, in_ordinary_case
from mtm_tf.text.stand_ins import StandIns


@pytest.mark.parametrize(
    ("source", "shown", "written", "restored", "guessed"),
    [
        ("Hi {{a.b}}, %1$s da", "Hi X1, X2 da", "X2 hier, X1.", "%1$s hier, {{a.b}}.", 0),
        (
            "Ist <b>sehr</b> gut.",
            "Ist X1 sehr X2 gut.",
            "Is X1 very X2 good.",
            "Is <b>very</b> good.",
            0,
        ),
        (
            "Lies [das](https://a.de/b).",
            "Lies X1 das X2.",
            "Read X1 this X2.",
            "Read [this](https://a.de/b).",
            0,
        ),
        (
            "Ist <b>sehr</b> gut.",
            "Ist X1 sehr X2 gut.",
            "Is X2 very X1 good.",
            "Is <b>very</b> good.",
            2,
        ),
        ("Frag mal %(user)s.", "Frag mal X1.", "Just ask.", "Just ask %(user)s.", 1),
        ("Frag {a} mal", "Frag X1 mal", "X1 ask X1 now X7", "ask {a} now", 1),
        ("Sehr 😀 gut", "Sehr X1 gut", "Very good", "Very 😀 good", 0),
        ("Der X2 und {a}", "Der X1 und X2", "The X1 and X2", "The X2 and {a}", 0),
        ("{a} - {b}", "", "", "{a} - {b}", 0),
        (" gut  so ", " gut  so ", " fine  X3 ", " fine  X3 ", 0),
    ],
)
def test_spans_go_where_their_stand_ins_are(source, shown, written, restored, guessed):
    stand_ins = StandIns(tf.constant(["Ja {z}.", source]), SPAN)
    assert stand_ins.shown.numpy()[1].decode() == shown
    texts, counts = stand_ins.put_back(tf.constant([["Yes X1.", "No X1."], [written] * 2]))
    assert texts.numpy().tolist() == [[b"Yes {z}.", b"No {z}."], [restored.encode()] * 2]
    assert counts.numpy().tolist() == [[0, 0], [guessed] * 2]


def test_no_span_is_lost_whatever_the_model_writes():
    rng = random.Random(0)
    parts = ["ein Wort", '<a href="x y">hier</a>', "<i><b>da</b></i>", "{n}", "%s", "a@b.de", "🙂"]
    sources = [" ".join(["So", *rng.choices(parts, k=rng.randrange(40))]) for _ in range(50)]
    junk = ["word", ".", "", "X1", "X2", "X3", "X4"]
    written = [[" ".join(rng.choices(junk, k=rng.randrange(9)))] for _ in sources]
    texts, _ = StandIns(tf.constant(sources), SPAN).put_back(tf.constant(written))
    for source, (text,) in zip(sources, texts.numpy(), strict=True):
        assert sorted(spans_in(text.decode())) == sorted(spans_in(source))
        assert out_of_order(spans_in(text.decode())) == []


def test_capitals_are_shown_in_ordinary_case_and_acronyms_stay(subwords):
    texts = tf.constant(["GIZONAK LIBURUA IKUSI DU: BGBK, CD4", "VIH C3", "Gizonak IKUSI DU EZ"])
    assert in_capitals(texts).numpy().tolist() == [True, False, False]
    assert in_ordinary_case(texts, subwords).numpy()[0] == b"Gizonak liburua ikusi du: BGBK, CD4"
