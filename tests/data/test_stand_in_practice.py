import random
import re

import tensorflow as tf

from mtm_tf.data.stand_in_practice import for_spans, made_up, with_stand_ins


def test_both_sides_get_the_same_stand_ins_and_lose_only_shared_words(pairs):
    rng = random.Random(0)
    for pair in [*pairs[:300], ("Jon {a} (Bilbo), 3.", "3 Bilbo: Jon {a}."), ("a", "b")]:
        source, target = changed = made_up(*pair, rng)
        names = re.findall(r"X\d", source)
        assert names
        assert names == sorted(set(names)) == sorted(re.findall(r"X\d", target))
        before, after = ([set(re.findall(r"\w+", s)) for s in each] for each in (pair, changed))
        assert before[0] - after[0] == before[1] - after[1]


def test_a_few_pairs_change_and_the_seed_decides_which(pairs, subwords):
    sources, targets = map(tf.constant, zip(*pairs[:500], strict=True))

    def changed(seed):
        return (
            with_stand_ins(sources, targets, tf.constant([0, seed]), subwords)[0].numpy().tolist()
        )

    assert changed(1) == changed(1) != changed(2)
    assert 20 < sum(b"X" in source for source in changed(1)) < 70


def test_spans_that_both_sides_have_become_stand_ins():
    assert for_spans("Hi @a, <b>{n}</b> 🙂@ab.", "<b>{n}</b>, @ab 🙂 hi @a") == (
        "Hi X1, X2 X3 X4 X5 X6.",
        "X2 X3 X4, X6 X5 hi X1",
    )
    assert for_spans("Hi @a", "Hi @b") == ("Hi @a", "Hi @b")
