import json
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pytest
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from mtm_tf import MtmError, Translator, classify, export_savedmodel
from mtm_tf.cli.main import main
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.writing import write_lines
from mtm_tf.rewards import ClassifierReward
from tests.classifiers import keras_classifier, keras_nlp_classifier

LINES = [
    "Gizonak liburua ikusi du. Mahaia etxean dago.",
    "",
    "-",
    "Etxea 😀 www.a.eus",
    "etxea " * 150,
]


def served(folders, requests):
    """For each export, its answers to the requests."""
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("serve.py")],
        input=json.dumps([folders, requests], default=str),
        stdout=subprocess.PIPE,
        text=True,
        cwd="/",
        check=True,
    )
    return json.loads(done.stdout)


def test_a_fresh_process_translates_as_the_command_does(random_translator, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random_translator.save("model")
    write_lines("in.txt", LINES)
    main(["translate", "--model=model", "--input=in.txt", "--output=out.txt"])
    main(["export", "--model=model", "--format=savedmodel", "--out=export"])
    moved = Path("export").rename("moved").resolve()

    (answers,) = served([moved], [LINES, ["", "-"], []])
    expected = [list(read_lines("out.txt")), ["", "-"], []]
    assert [answer["translation"] for answer in answers] == expected

    (graph,) = SavedModel.FromString((moved / "saved_model.pb").read_bytes()).meta_graphs
    operations = {node.op for each in graph.graph_def.library.function for node in each.node_def}
    assert "SentencepieceTokenizeOp" in operations
    assert not [name for name in operations if "PyFunc" in name or name.startswith("Xla")]


def test_an_existing_folder_is_not_overwritten(translator, trained_run):
    with pytest.raises(MtmError, match="not empty"):
        export_savedmodel(translator, trained_run)


def assert_exports_label_as_classify_does(translator, classifiers, folder):
    texts = ["@ane Mahaia etxean dago. https://a.eus/b", "www.a.eus", " "]
    folders = [folder / str(number) for number in range(len(classifiers))]
    results = []
    for out, classifier in zip(folders, classifiers, strict=True):
        results.append(list(classify(texts, classifier, translator, beam=1, keep_numbers=False)))
        export_savedmodel(translator, out, classifier, beam=1, keep_numbers=False)
    for (*expected, blank), (answer,) in zip(results, served(folders, [texts]), strict=True):
        assert answer["translation"] == [result.translation for result in (*expected, blank)]
        if "probabilities" in answer:
            assert answer["label"] == [*(result.label for result in expected), ""]
            ours = [list(result.probabilities.values()) for result in expected]
            np.testing.assert_allclose(
                answer["probabilities"], [*ours, [0] * len(ours[0])], atol=1e-5
            )
        else:
            values = [*(result.label for result in expected), np.nan]
            np.testing.assert_allclose(answer["label"], values, atol=1e-5)


def test_every_family_of_classifier_is_served(random_classifier, translator, tmp_path):
    kinds = ("bert", 3), ("bert", 1), ("roberta", 3), ("xlm-roberta", 3)
    classifiers = [random_classifier(*kind) for kind in kinds]
    assert_exports_label_as_classify_does(translator, classifiers, tmp_path)


def test_a_user_s_own_model_and_a_lexicon_are_served(tmp_path):
    translator = Translator.load(Path(__file__).parents[1] / "stored_models/format2-gru")
    models = keras_nlp_classifier(), keras_classifier(keras.layers.Dense(2, "softmax"))
    classifiers = [ClassifierReward(model, ["negative", "positive"]) for model in models]
    assert_exports_label_as_classify_does(translator, classifiers, tmp_path)


def test_words_that_a_classifier_has_read_stay_out_of_its_export(
    random_classifier, translator, tmp_path
):
    reward = ClassifierReward(random_classifier("roberta"))
    before = reward.classifier(["Goikoetxea </s>"])
    assert any(
        b"ko et" in words
        for words in reward.classifier.model.tokenizer.cache.id2value.export()[1].numpy()
    )
    export_savedmodel(translator, tmp_path / "export", reward, beam=1, keep_numbers=False)
    assert not any(b"ko et x" in path.read_bytes() for path in tmp_path.glob("export/variables/*"))
    assert reward.classifier(["Goikoetxea </s>"]) == before


def test_a_function_cannot_be_exported(translator, tmp_path):
    with pytest.raises(MtmError, match="no service or function"):
        export_savedmodel(translator, tmp_path, classifier=len)
