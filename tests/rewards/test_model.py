import json
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

import mtm_tf
from mtm_tf import MtmError
from mtm_tf.rewards import load_classifier
from tests.tiny import randomise

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TEXTS = [
    "This is awful, I hate it.",
    "What a lovely café! 😍",
    "ok",
    "It's NOT bad: 10/10 (really).",
    "Großartig…\N{NO-BREAK SPACE}not\N{ZERO WIDTH SPACE}hing™ good",
]
SERVE = """
import json, sys
sys.modules["mtm_tf"] = sys.modules["keras_hub"] = None
import tensorflow as tf, tensorflow_text
model = tf.saved_model.load(sys.argv[1])
found = model.signatures["serving_default"](text=tf.constant(sys.argv[2:]))
labels = [label.decode() for label in found["label"].numpy()]
print(json.dumps([labels, found["probabilities"].numpy().tolist()]))
"""


def their_outputs(transformers, name, texts):
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name)
    inputs = tokenizer(texts, padding=True, truncation=True, max_length=64, return_tensors="pt")
    logits = model(**inputs).logits.detach()
    return (logits.softmax(-1) if logits.shape[1] > 1 else logits).numpy()


@pytest.fixture(scope="module")
def checkpoint(transformers, tmp_path_factory):
    """Writes a small classifier with random weights and a real tokenizer."""
    tokenizers = {
        "bert": "google-bert/bert-base-cased",
        "roberta": "FacebookAI/roberta-base",
        "xlm-roberta": "FacebookAI/xlm-roberta-base",
    }

    def write(kind, labels=3, auto=transformers.AutoModelForSequenceClassification):
        folder = tmp_path_factory.mktemp(kind)
        transformers.AutoTokenizer.from_pretrained(tokenizers[kind]).save_pretrained(folder)
        if kind == "xlm-roberta":
            hf_hub_download(tokenizers[kind], "sentencepiece.bpe.model", local_dir=folder)
        config = transformers.AutoConfig.from_pretrained(
            tokenizers[kind],
            hidden_size=16,
            num_hidden_layers=2,
            num_attention_heads=2,
            intermediate_size=24,
            max_position_embeddings=64 if kind == "bert" else 66,
            num_labels=labels,
        )
        randomise(auto.from_config(config)).save_pretrained(folder)
        return folder

    return write


def test_a_fine_tuned_distilbert_keeps_its_head(transformers):
    predictions = load_classifier(f"hf://{SST2}")(TEXTS)
    assert predictions[0]["NEGATIVE"] > 0.99
    ours = [list(prediction.values()) for prediction in predictions]
    np.testing.assert_allclose(ours, their_outputs(transformers, SST2, TEXTS), atol=1e-4)


@pytest.mark.parametrize(("kind", "labels"), [("bert", 3), ("roberta", 3), ("bert", 1)])
def test_outputs_match_transformers(transformers, checkpoint, kind, labels):
    folder, texts = checkpoint(kind, labels), [*TEXTS * 10, "very " * 99 + "long"]
    predictions = load_classifier(folder)(texts)
    ours = [list(each.values()) if labels > 1 else [each] for each in predictions]
    np.testing.assert_allclose(ours, their_outputs(transformers, folder, texts), atol=1e-5)


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta"])
def test_transformers_reads_what_fine_tuning_writes(transformers, checkpoint, kind, tmp_path):
    start = checkpoint(kind, auto=transformers.AutoModelForMaskedLM)
    examples = [(f"{word} {n}", word) for word in ("good", "bad") for n in range(10)]
    settings = {"training": {"min_steps": 3, "learning_rate": 0.05, "warmup_steps": 0}}
    mtm_tf.train_classifier(start, examples, out=tmp_path, settings=settings)
    predictions = load_classifier(tmp_path)(TEXTS)
    assert list(predictions[0]) == ["bad", "good"]
    theirs = their_outputs(transformers, tmp_path / "model", TEXTS)
    np.testing.assert_allclose([list(each.values()) for each in predictions], theirs, atol=1e-5)


def test_a_checkpoint_without_a_head_is_refused(transformers, checkpoint):
    with pytest.raises(MtmError, match="no trained classification head"):
        load_classifier(checkpoint("bert", auto=transformers.AutoModelForMaskedLM))


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_an_export_goes_from_foreign_text_to_the_same_label(checkpoint, translator, tmp_path, kind):
    folder = checkpoint(kind)
    texts = ["@ane Mahaia etxean dago. https://a.eus/b", "www.a.eus", " "]
    *expected, blank = mtm_tf.classify(texts, folder, translator)
    mtm_tf.export_savedmodel(translator, tmp_path / "export", classifier=folder)
    command = [sys.executable, "-c", SERVE, tmp_path / "export", *texts]
    labels, probabilities = json.loads(subprocess.check_output(command))
    assert (labels, blank.label) == ([*(result.label for result in expected), ""], None)
    ours = [list(result.probabilities.values()) for result in expected]
    np.testing.assert_allclose(probabilities, [*ours, [0, 0, 0]], atol=1e-5)
