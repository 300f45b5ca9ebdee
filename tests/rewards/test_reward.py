import numpy as np
import pytest
import tensorflow as tf

from mtm_tf import MtmError
from mtm_tf.errors import BudgetSpent
from mtm_tf.formats.labelled import Example
from mtm_tf.rewards import ClassifierReward, load_classifier
from mtm_tf.rewards.meter import metered
from mtm_tf.rewards.tasks import infer_task


def labelled(*labels):
    return [Example("text", label) for label in labels]


@pytest.mark.parametrize(
    ("labels", "answer", "gold", "reward"),
    [
        (["neg", "pos"], {"NEG": 0.2, "POS": 0.7, "MIXED": 0.1}, "pos", 0.7),
        (["neg", "pos"], {"pos": 1.0}, "pos", 1),
        (["neg", "pos"], {"pos": 1.0}, "neg", 0),
        (["a", "b", "c"], {"a": 0.8}, "b", 0.1),
        (["-1", "0", "1"], 0.5, "1", 0.75),
        (["-1", "0", "1"], 9.0, "1", 0),
    ],
)
def test_the_reward_of_each_kind_of_answer(labels, answer, gold, reward):
    assert infer_task(labelled(*labels), [answer]).reward(answer, gold) == pytest.approx(reward)


@pytest.mark.parametrize("answers", [[{"neg": 0.5, "pos": 0.5}], [{"neg": 1.0}, {"pos": 1.0}]])
def test_other_label_names_are_an_error_that_lists_both(answers):
    with pytest.raises(MtmError, match=r"\(negative, pos\).*\(neg, pos\)"):
        infer_task(labelled("negative", "pos"), answers)


def test_links_are_removed_and_repeats_are_scored_once():
    asked = []

    def classifier(texts):
        asked.extend(texts)
        return [{"a": 0.75, "b": 0.25}] * len(texts)

    reward = ClassifierReward(classifier)
    assert reward(["", ""], ["@ane fine", "fine https://a.eus"], ["a", "b"]).tolist() == [
        0.75,
        0.25,
    ]
    assert asked == ["fine"]


def test_a_shared_cache_keeps_classifiers_and_counts_apart(tmp_path):
    cache = tmp_path / "answers"
    yes, no = (
        load_classifier(lambda t: ["yes"] * len(t)),
        load_classifier(lambda t: ["no"] * len(t)),
    )
    with metered(yes, cache, "first", max_calls=3) as meter:
        meter(["a", "b", "a"])
        with pytest.raises(BudgetSpent), meter.reserving(1):
            meter(["c"])
    with metered(yes, cache, "second", max_calls=1) as meter:
        assert (meter(["a", "b", "c"]), meter.calls) == ([{"yes": 1}] * 3, 1)
    with metered(no, cache, "first", max_calls=3) as meter:
        assert (meter(["a"]), meter.calls) == ([{"no": 1}], 3)


def test_a_file_that_is_no_cache_is_left_alone(tmp_path):
    (path := tmp_path / "notes").write_text("my notes " * 99)
    with (
        pytest.raises(MtmError, match="Cannot use"),
        metered(load_classifier(list), path, "", None),
    ):
        pass
    assert path.read_text() == "my notes " * 99


def test_an_edit_anywhere_in_a_function_makes_it_another_classifier():
    source = (
        "lambda texts: [int(text in {'a', 'b'} or text.endswith(('c', 'd'))) for text in texts]"
    )
    edits = ("", ""), ("int", "str"), ("'b'", "'e'"), ("'d'", "'e'"), ("", "")
    identities = [load_classifier(eval(source.replace(*edit))).identity for edit in edits]
    assert identities[0] == identities[-1]
    assert len(set(identities)) == 4


@pytest.mark.parametrize(
    ("answer", "options", "target", "expected"),
    [
        (np.array([[0.2, 0.8]]), {"labels": ["neg", "pos"]}, "POS", 0.8),
        ([[0.2, 0.8]], {"labels": ["neg", "pos"]}, 0, 0.2),
        (tf.constant([[0.2, 0.8]]), {}, 1, 0.8),
        (np.log([[0.2, 0.6]]), {"labels": ["neg", "pos"], "logits": True}, "pos", 0.75),
        # Logits that look like probabilities.
        (np.array([[0.0, 1.0]]), {"logits": True}, 1, 1 / (1 + np.exp(-1))),
        (np.array([0.9]), {"labels": ["neg", "pos"]}, "neg", 0.1),
        (np.array([[0.0]]), {"labels": ["neg", "pos"], "logits": True}, "neg", 0.5),
        (np.array([1]), {"labels": ["neg", "pos"]}, "pos", 1),
        (np.array([[2.0]]), {"value_range": (1, 5)}, 3, 0.75),
    ],
)
def test_a_function_may_give_an_array(answer, options, target, expected):
    reward = ClassifierReward(lambda _: answer, **options)
    assert reward(["source"], ["text"], [target]) == pytest.approx([expected])


@pytest.mark.parametrize(
    ("answer", "options", "target", "cause"),
    [
        (np.array([[2.0, -1.0]]), {}, 0, "logits=True"),
        (np.array([[0.1, 0.3]]), {}, 0, "logits=True"),
        (np.array([[0.2, 0.3, 0.5]]), {"labels": ["a", "b"]}, "a", "3 scores a text, for 2"),
        (np.array([[0.2, 0.8]]), {"labels": ["a", "b"]}, "c", "do not match"),
        (np.array([[0.2, 0.8]]), {}, "positive", "do not match"),
        (np.array([[0.2, 0.8]]), {}, None, "needs a label"),
        (["pos"], {}, "positive", "do not match"),
        ([0.5], {}, 1, "value_range"),
    ],
)
def test_nothing_about_a_function_s_scores_is_guessed(answer, options, target, cause):
    with pytest.raises(MtmError, match=cause):
        ClassifierReward(lambda _: answer, **options)(["source"], ["text"], [target])


def test_other_names_for_the_same_columns_share_no_stored_answer(tmp_path):
    def scores(texts):
        return [[0.25, 0.75]] * len(texts)

    rewards = [
        ClassifierReward(scores, labels, cache=tmp_path / "a")
        for labels in (["a", "b"], ["b", "a"])
    ]
    assert [reward([""], ["text"], ["a"])[0] for reward in rewards] == [0.25, 0.75]
