import random
import re

import tensorflow as tf

from mtm_tf.data.stand_in_practice import with_some_stand_ins, with_stand_ins


def test_both_sides_get_the_same_stand_ins_and_lose_only_shared_words(pairs):
    rng = random.Random(0)
    for pair in [*pairs[:300], ("Jon {a} (Bilbo), 3.", "3 Bilbo: Jon {a}."), ("a", "b")]:
        source, target = changed = with_stand_ins(*pair, rng)
        names = re.findall(r"X\d", source)
        assert names
        assert names == sorted(set(names)) == sorted(re.findall(r"X\d", target))
        before, after = ([set(re.findall(r"\w+", s)) for s in each] for each in (pair, changed))
        assert before[0] - after[0] == before[1] - after[1]


def test_a_few_pairs_change_and_the_seed_decides_which(pairs):
    sources, targets = map(tf.constant, zip(*pairs[:500], strict=True))

    def changed(seed):
        return with_some_stand_ins(sources, targets, tf.constant([0, seed]))[0].numpy().tolist()

    assert changed(1) == changed(1) != changed(2)
    assert 20 < sum(b"X" in source for source in changed(1)) < 70
