import random

import pytest
import tensorflow as tf

from mtm_tf.text.segments import finish, prepare


def segments_of(text, subwords, max_tokens=64):
    tokens, _ = prepare(tf.constant([text]), subwords, max_tokens)
    return [segment.decode() for segment in subwords.decode(tokens).numpy()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Etxea da. Ez da. Gaixoa", ["Etxea da.", "Ez da.", "Gaixoa"]),
        ("Sr. E. G. Mendi da. Ez", ["Sr. E. G. Mendi da.", "Ez"]),
        ("2. maila da 1.5 mg", ["2. maila da 1.5 mg"]),
        ("bat\n\n  bi\thiru", ["bat", "bi", "hiru"]),
        ("bat\u2028bi\rhiru\x01lau", ["bat bi hiru lau"]),
        ("ikusi https://a.eus/b?c=1 hemen😀", ["ikusi", "hemen"]),
        ("bost µg hartu", ["bost", "hartu"]),
        (" - ", []),
        ("12.5", []),
    ],
)
def test_what_the_model_is_given(subwords, text, expected):
    assert segments_of(text, subwords) == expected


def test_long_sentences_are_cut_between_words(subwords):
    text = " ".join(["gizonak liburua ikusi du"] * 40)
    assert " ".join(parts := segments_of(text, subwords, 32)) == text
    assert len(parts) > 4


def test_a_model_that_copies_gives_the_text_back(subwords):
    words = [
        "Etxea",
        "da.",
        "gizonak",
        "😀",
        "👩‍⚕️",
        "Привет",
        "a@b.eus",
        "www.a.eus.",
        "-",
        "7",
        "\n",
        '"',
        "=",
    ]
    rng = random.Random(0)
    texts = [" ".join(rng.choices(words, k=rng.randrange(60))) for _ in range(200)]
    texts += [" ".join(rng.choices(words[2:3], k=count)) for count in range(60)]
    tokens, layout = prepare(tf.constant(texts), subwords, 16)
    assert 0 < min(tokens.row_lengths()) <= max(tokens.row_lengths()) <= 16
    copies = finish(tokens.to_tensor()[:, None], tokens.row_lengths()[:, None], layout, subwords)
    assert [text.decode() for (text,) in copies.numpy()] == texts


def test_one_endless_word_is_cut_and_not_lost(subwords):
    assert "".join(segments_of("ab" * 500, subwords, 16)) == "ab" * 500
