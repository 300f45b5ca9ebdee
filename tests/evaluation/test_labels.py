import numpy as np
import pytest
from sklearn.metrics import f1_score

from mtm_tf.evaluation.labels import compare, label_score
from mtm_tf.rewards.tasks import Classification

TASK = Classification(("a", "b", "c"))


def as_predictions(labels):
    return [{label.upper(): 1.0} for label in labels]


@pytest.mark.parametrize("seed", range(5))
def test_macro_f1_is_scikit_learn_s(seed):
    rng = np.random.default_rng(seed)
    gold, said = rng.choice(list("abc"), 40), rng.choice(list("abd"), 40)
    theirs = f1_score(gold, said, labels=list("abc"), average="macro")
    assert label_score(TASK, as_predictions(said), gold) == pytest.approx(100 * theirs)


def test_intervals_are_binomial_and_differences_are_paired():
    gold = ["a", "b"] * 500
    first, second = (as_predictions((["b", "a"] * wrong + gold)[:1000]) for wrong in (100, 110))
    assert compare(TASK, [first], gold).margin == pytest.approx(196 * (0.16 / 1000) ** 0.5, rel=0.1)
    lead = compare(TASK, [first], gold, [second])
    assert lead.value == pytest.approx(2)
    assert lead.margin < 1
    assert lead.p_value < 0.01
    assert compare(TASK, [first], gold, [first]).p_value == 1
