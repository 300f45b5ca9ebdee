"""Which functions are the same classifier, and so share stored answers."""

import os
import re
import sqlite3
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from mtm_tf.rewards import ClassifierReward, load_classifier


class Constant:
    def __init__(self, label):
        self.label, self.weights, self.seen, self.calls = label, [np.zeros(2)], [], 0
        self._stop_words_id = id(self)  # as scikit-learn's vectorizers have
        self.words, self.pattern, self.lock = {"a", "b", "c"}, re.compile("a"), threading.Lock()

    def predict(self, texts):
        self.seen += texts
        self.calls += 1
        return [self.label] * len(texts)

    __call__ = predict


def say(label, texts):
    return [label] * len(texts)


def in_a_local_class(word):
    class Local:
        label = word

        @classmethod
        def predict(cls, texts):
            return say(cls.label, texts)

    return Local.predict


KINDS = {
    "method": lambda label: Constant(label).predict,
    "object": Constant,
    "partial": lambda label: partial(say, label),
    "closure": lambda label: lambda texts: say(label, texts),
    "default": lambda label: lambda texts, label=label: say(label, texts),
    "global": lambda label: eval("lambda texts: [label for _ in texts]", {"label": label}),
    "class": in_a_local_class,
}
POSITIVE, NEGATIVE = Constant("pos"), Constant("neg")


def identity(function):
    return load_classifier(function).identity


def identities():
    return [identity(make("pos")) for make in KINDS.values()]


@pytest.mark.parametrize("kind", KINDS)
def test_two_classifiers_never_share_answers_and_equal_ones_do(kind, tmp_path):
    rewards = [
        ClassifierReward(KINDS[kind](label), ["neg", "pos"], cache=tmp_path / "answers")
        for label in ("pos", "neg", "pos")
    ]
    assert [reward([""], ["text"], ["pos"])[0] for reward in rewards] == [1, 0, 1]
    assert [reward.calls for reward in rewards] == [1, 1, 0]


def test_a_later_program_recognises_them():
    program = f"from {__name__} import identities; print(*identities())"
    printed = subprocess.check_output(
        [sys.executable, "-c", program],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "1"},
        text=True,
    )
    assert printed.split() == identities()


def test_bookkeeping_leaves_a_classifier_the_same_and_refitting_does_not():
    model = Constant("pos")
    first = identity(model.predict)
    model.predict(["text"])
    assert identity(model.predict) == first
    model.weights[0][1] = 1
    refitted = identity(model.predict)
    model.label = "neg"
    assert len({first, refitted, identity(model.predict)}) == 3


def test_what_cannot_be_inspected_equals_only_itself(capfd):
    first, second = Constant("pos"), Constant("pos")
    first.store, second.store = sqlite3.connect(":memory:"), sqlite3.connect(":memory:")
    assert identity(first) == identity(first) != identity(second)
    assert "holds a Connection that cannot be inspected" in capfd.readouterr().err


def test_imported_methods_are_known_by_their_locations():
    positive, negative = (f"{__name__}:{name}.predict" for name in ("POSITIVE", "NEGATIVE"))
    assert identity(positive) == identity(positive) != identity(negative)
    assert load_classifier(positive).name == positive
