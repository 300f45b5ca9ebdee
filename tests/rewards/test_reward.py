import pytest

from mtm_tf import MtmError
from mtm_tf.errors import BudgetSpent
from mtm_tf.formats.labelled import Example
from mtm_tf.rewards import load_classifier
from mtm_tf.rewards.meter import metered
from mtm_tf.rewards.reward import Reward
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

    reward = Reward(classifier, infer_task(labelled("a", "b"), [{"a": 1.0}]))
    assert reward(["@ane fine", "fine https://a.eus"], ["a", "b"]).tolist() == [0.75, 0.25]
    assert asked == ["fine"]


def test_a_shared_cache_keeps_classifiers_and_counts_apart(tmp_path):
    cache = tmp_path / "answers"
    yes, no = (
        load_classifier(lambda t: ["yes"] * len(t)),
        load_classifier(lambda t: ["no"] * len(t)),
    )
    with metered(yes, cache, "first", max_calls=3) as meter:
        meter(["a", "b", "a"])
        with pytest.raises(BudgetSpent):
            meter(["c"], reserve=1)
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
