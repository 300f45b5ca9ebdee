import json

import numpy as np
import pytest

from mtm_tf import MtmError, classify
from mtm_tf.cli.main import main
from mtm_tf.formats.writing import write_lines


@pytest.mark.parametrize(
    ("answers", "label"),
    [
        (["pos"], "pos"),
        ([{"neg": 0.2, "pos": 0.8}], "pos"),
        ([[{"label": "neg", "score": 0.2}, {"label": "pos", "score": 0.8}]], "pos"),
        (np.array([1]), "1"),
        (np.array([0.5]), 0.5),
    ],
)
def test_each_form_of_answer(answers, label):
    assert [result.label for result in classify(["text"], lambda _: answers)] == [label]


@pytest.mark.parametrize("answers", [None, [], [None], [float("nan")], [{}], [[2.0, 0.8]], [["a"]]])
def test_nonsense_is_refused(answers):
    with pytest.raises(MtmError, match="The classifier function"):
        list(classify(["text"], lambda _: answers))


def test_the_classifier_sees_each_text_once_and_no_links():
    seen = []

    def classifier(texts):
        seen.extend(texts)
        return texts

    texts = ["@ane good https://a.eus/b @jon day", "good day", "", "www.a.eus"]
    assert [result.label for result in classify(texts, classifier)] == [
        "good day",
        "good day",
        None,
        "www.a.eus",
    ]
    assert seen == ["good day", "www.a.eus"]


def test_predictions_are_averaged_over_translations(translator):
    texts = ["Mahaia etxean dago."]
    (candidates,) = translator.candidates(texts, n_best=3)
    (result,) = classify(
        texts, lambda texts: [float(len(text)) for text in texts], translator, n_best=3
    )
    assert result.label == pytest.approx(np.mean([len(text) for text, _ in candidates]))
    assert result.translation == candidates[0].text


def test_the_command_prints_a_label_for_each_line(trained_run, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    write_lines("furniture.py", ["def label(texts): return ['mesa' in text for text in texts]"])
    write_lines("in", ["Mahaia etxean dago.", "", "Gizonak liburua ikusi du."])
    main(["classify", f"--model={trained_run}", "--classifier=furniture:label", "--input=in"])
    assert capfd.readouterr().out == "True\n\nFalse\n"


def moods(texts):
    return ["pos" if "good" in text else "neg" for text in texts]


def lengths(texts):
    return [len(text) / 2 for text in texts]


def test_the_command_prints_each_classifier_s_label(tmp_path, capfd):
    write_lines(tmp_path / "in", ["good", "", "bad"])
    names = [f"{__name__}:moods", f"{__name__}:lengths"]
    command = ["classify", *(f"--classifier={name}" for name in names), f"--input={tmp_path}/in"]
    main(command)
    assert capfd.readouterr().out == "pos\t2.0\n\t\nneg\t1.5\n"
    main([*command, "--json"])
    assert json.loads(capfd.readouterr().out.splitlines()[0]) == {
        "classifiers": [
            {"classifier": names[0], "label": "pos", "probabilities": {"pos": 1}},
            {"classifier": names[1], "label": 2, "probabilities": {}},
        ],
        "translation": "good",
    }
