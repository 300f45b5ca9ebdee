from pathlib import Path

import numpy as np
import pytest

import mtm_tf
from mtm_tf import MtmError
from mtm_tf.files import write_json
from mtm_tf.rewards import load_classifier

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TEXTS = [
    "This is awful, I hate it.",
    "What a lovely café! 😍",
    "ok",
    "It's NOT bad: 10/10 (really).",
    "Großartig…\N{NO-BREAK SPACE}not\N{ZERO WIDTH SPACE}hing™ good",
]


def test_a_fine_tuned_distilbert_keeps_its_head(reference):
    predictions = load_classifier(f"hf://{SST2}")(TEXTS)
    assert predictions[0]["NEGATIVE"] > 0.99
    ours = [list(prediction.values()) for prediction in predictions]
    np.testing.assert_allclose(ours, reference.classify(SST2, TEXTS), atol=1e-4)


@pytest.mark.parametrize(
    ("kind", "labels", "tokenizer"),
    [
        ("bert", 3, {"added": ("<user>", "awful,")}),
        ("bert", 1, {}),
        ("roberta", 3, {"added": ("<user>",), "add_prefix_space": True}),
        ("deberta-v2", 3, {}),
    ],
)
def test_outputs_match_transformers(reference, random_classifier, kind, labels, tokenizer):
    folder = random_classifier(kind, labels, **tokenizer)
    texts = [*TEXTS * 10, "very " * 99 + "long", "<user> hi<user>you <user>"]
    predictions = load_classifier(folder)(texts)
    ours = [list(each.values()) if labels > 1 else [each] for each in predictions]
    np.testing.assert_allclose(ours, reference.classify(folder, texts), atol=1e-5)


def test_a_multi_label_classifier_gives_every_likely_label(reference, random_classifier):
    folder = random_classifier("bert", 9, problem_type="multi_label_classification")
    results, theirs = list(mtm_tf.classify([*TEXTS, ""], folder)), reference.classify(folder, TEXTS)
    assert results.pop().label is None
    for result, row in zip(results, theirs, strict=True):
        np.testing.assert_allclose(list(result.probabilities.values()), row, atol=1e-5)
        assert result.label == [f"LABEL_{index}" for index in range(9) if row[index] > 0.5]
    assert max(len(result.label) for result in results) > 1


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "deberta-v2"])
def test_transformers_reads_what_fine_tuning_writes(reference, random_classifier, kind, tmp_path):
    start = random_classifier(kind, with_head=False)
    examples = [(f"{word} {n}", word) for word in ("good", "bad") for n in range(10)]
    settings = {"training": {"min_steps": 3, "learning_rate": 0.05, "warmup_steps": 0}}
    mtm_tf.train_classifier(start, examples, out=tmp_path, settings=settings)
    predictions = load_classifier(tmp_path)(TEXTS)
    assert list(predictions[0]) == ["bad", "good"]
    theirs = reference.classify(tmp_path / "model", TEXTS)
    np.testing.assert_allclose([list(each.values()) for each in predictions], theirs, atol=1e-5)


def test_a_checkpoint_without_a_head_is_refused(random_classifier):
    with pytest.raises(MtmError, match="no trained classification head"):
        load_classifier(random_classifier("bert", with_head=False))


@pytest.mark.parametrize(
    "config",
    [
        {"architectures": ["BertForTokenClassification"]},
        {"architectures": ["BertForMultipleChoice"]},
        {"id2label": {"0": "O", "1": "B-PER", "2": "I-PER"}},
    ],
)
def test_a_head_that_does_not_label_whole_texts_is_refused(config, tmp_path):
    write_json(tmp_path / "config.json", {"model_type": "bert", **config})
    with pytest.raises(MtmError, match="whole texts"):
        load_classifier(tmp_path)


def test_it_says_once_that_it_cuts_a_long_text(capfd):
    classifier = load_classifier(Path(__file__).parents[1] / "stored_runs/data/classifier")
    classifier(["short"])
    assert "only the first" not in capfd.readouterr().err
    for _ in range(2):
        classifier(["long " * 600])
    assert capfd.readouterr().err.count("only the first") == 1
