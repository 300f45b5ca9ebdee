import numpy as np
import pytest

from mtm_tf import MtmError
from mtm_tf.formats.labelled import Example
from mtm_tf.rewards import ClassifierReward, load_classifier
from mtm_tf.rewards.meter import metered
from mtm_tf.rewards.tasks import Classification, Regression, infer_task


def read(answer, **options):
    return load_classifier(lambda _: [answer], **options)(["text"])[0]


def labelled(*labels):
    return [Example("text", label) for label in labels]


@pytest.mark.parametrize(
    ("answer", "prediction"),
    [
        (
            [{"label": "neg", "probability": 0.05}, {"label": "pos", "probability": 0.95}],
            {"neg": 0.05, "pos": 0.95},
        ),
        ({"id": 7, "label": "pos", "confidence": 0.75}, {"pos": 0.75}),
        ({"id": 7, "label": "pos"}, {"pos": 1}),
        ({"label": 1, "score": np.float32(0.5)}, {"1": 0.5}),
        ("positive\n", {"positive": 1}),
        ({" pos ": "0.75", "neg": 0.26}, {"pos": 0.75, "neg": 0.26}),
        ([("pos", 0.75), ("neg", 0.25)], {"pos": 0.75, "neg": 0.25}),
        ({"id": 0.25, "en": 0.75}, {"id": 0.25, "en": 0.75}),
    ],
)
def test_an_answer_is_understood(answer, prediction):
    assert read(answer) == prediction


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"id": 1, "pos": 0.3, "neg": 0.7}, "a record"),
        ({"id": 0, "pos": 0.3, "neg": 0.7}, "a record"),
        ({"score": 0.3, "magnitude": 0.3}, "a record"),
        ({"row": 1, "pos": 0.3, "neg": 0.7}, "more than 1"),
        ({"pos": 0, "neg": 0}, "add up to 0"),
        ({"pos": 95, "neg": 5}, "between 0 and 1"),
        ({"pos": True, "neg": False}, "not a finite number"),
        ([{"label": "neg", "p": 0.05}, {"label": "pos", "p": 0.95}], "none of the fields"),
        ([{"label": "neg"}, {"label": "pos"}], "none of the fields"),
        ({"label": "pos", "certainty": 0.6}, "none of the fields"),
        ({"label": "pos", "score": None}, "not a finite number"),
        ({"label": None, "score": 0.5}, "neither text nor a number"),
        ([{"label": "PER", "score": 0.2}] * 2, "the same label twice"),
        (" \n", "blank"),
    ],
)
def test_no_score_is_invented(answer, cause):
    with pytest.raises(MtmError, match=f"{cause}.*have the shape"):
        read(answer)


def test_what_the_user_says_of_the_labels_is_believed():
    assert read({"rude": 0.9, "spam": 0.8}, logits=False) == {"rude": 0.9, "spam": 0.8}
    assert read({"confidence": 1.0}, labels=["confidence", "fear"]) == {"confidence": 1}
    assert read("**positive**.", labels=["Negative", "Positive"]) == {"Positive": 1}


def test_a_label_with_a_line_break_is_rewarded():
    assert ClassifierReward(lambda _: ["positive\n"])([""], ["a"], ["positive"]) == [1]


def test_the_task_is_decided_once():
    regression, classes = (load_classifier(lambda texts: list(map(eval, texts))) for _ in range(2))
    assert regression(["0.5"]) + regression(["1"]) == [0.5, 1.0]
    assert classes(["'pos'"]) + classes(["1"]) == [{"pos": 1}, {"1": 1}]
    for classifier, other in (regression, "'pos'"), (classes, "0.5"):
        with pytest.raises(MtmError, match="labels for some texts"):
            classifier([other])


@pytest.mark.parametrize(
    ("labels", "answers", "task"),
    [
        (["0", "1"], [{"1": 1.0}, {"0": 1.0}], Classification),
        (["0", "1"], [{"1": 1.0}, 0.5], Regression),
        (["0", "0.5", "1"], [{"1": 1.0}, {"0": 1.0}], Regression),
        (["0", "1"], [{"0.7": 1.0}], Regression),
    ],
)
def test_whole_numbers_are_classes_unless_something_lies_between_them(labels, answers, task):
    assert isinstance(infer_task(labelled(*labels), answers), task)


def test_a_regression_rewards_a_whole_number_as_a_value():
    assert ClassifierReward(lambda _: [1], value_range=(0, 2))([""], ["a"], [0.5]) == [0.75]


def test_a_mismatch_does_not_quote_a_classifier_s_sentences():
    with pytest.raises(MtmError, match=r"the classifier's \(1 different values\)"):
        infer_task(labelled("neg", "pos"), [{"Aitor is quite ill": 1.0}])


def test_stored_labels_are_trimmed_and_invented_scores_are_asked_for_again(tmp_path):
    classifier = load_classifier(lambda texts: ["fresh"] * len(texts))
    stored = {"a": {"pos\n": 1.0}, "b": {"neg": 1.0, "pos": 1.0}, "c": {"id": 1.0}}
    with metered(classifier, tmp_path / "answers", "", None) as asked:
        asked.meter.record(classifier.identity, stored)
        assert asked(list(stored)) == [{"pos": 1}, {"fresh": 1}, {"id": 1}]
