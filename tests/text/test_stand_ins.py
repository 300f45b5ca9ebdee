import random

import pytest
import tensorflow as tf

from mtm_tf.checks.spans import out_of_order
from mtm_tf.text.capitals import in_capitals, in_ordinary_case
from mtm_tf.text.kept_terms import mark_terms, unmark_terms
from mtm_tf.text.spans import SPAN, spans_in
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


def test_a_stand_in_may_get_an_ending_and_a_word_may_look_like_one():
    stand_ins = StandIns(tf.constant(["Con {a} y X1b"]), SPAN)
    assert stand_ins.shown.numpy().tolist() == [b"Con X1 y X2"]
    texts, _ = stand_ins.put_back(tf.constant([["X1ekin eta X2"]]))
    assert texts.numpy().tolist() == [[b"{a}ekin eta X1b"]]


@pytest.mark.parametrize(
    ("language", "text", "shown"),
    [
        ("de", "Apple Watch Apple Apfel apple Applets", "X1 X2 Apfel apple Applets"),
        ("de", "Mit C++ (C) und Zürich", "Mit X1 (X2) und X3"),
        ("de", "Bei https://a.de/Apple und <a id='Apple'>da", "Bei X1 und X2 da"),
        ("eu", "Osakidetzako eta Apple-ren berriak", "X1-ko eta X2-ren berriak"),
        ("zh", "我的Apple坏了", "我的 X1 坏了"),
    ],
)
def test_terms_not_to_translate_become_stand_ins(language, text, shown):
    terms = "Apple", "Apple Watch", "C", "C++", "Zu\u0308rich", "Osakidetza"
    marked = mark_terms(tf.constant([text]), terms, language)
    assert StandIns(marked, SPAN).shown.numpy()[0].decode() == shown
    assert unmark_terms(marked).numpy()[0].decode().replace("-ko", "ko") == text
