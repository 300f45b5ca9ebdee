import gc
import os
import string
from functools import cache

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Tests run in two processes, and their models are too small to gain from threads.
os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
# The hub's client overflows on a timeout of more than 24 days.
if timeout := os.environ.get("HF_HUB_ETAG_TIMEOUT"):
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(min(int(timeout), 86_400))

import pytest

import mtm_tf
from mtm_tf.experiments.sample import tweets as tweets_sample
from mtm_tf.experiments.sample.clinic import write_sample
from mtm_tf.formats.pairs import read_pairs
from mtm_tf.languages import Languages
from mtm_tf.models import build_model
from mtm_tf.storage.card import ModelCard
from mtm_tf.text.subwords import Subwords
from tests.reference.client import Reference
from tests.tiny import MODELS, learn_pieces, tiny_config

# Tracing makes many objects, and each collection would visit all of TensorFlow's too.
gc.freeze()
gc.set_threshold(50_000)


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return write_sample(tmp_path_factory.mktemp("sample")).parent


@pytest.fixture(scope="session")
def tweets(tmp_path_factory):
    return tweets_sample.write_sample(tmp_path_factory.mktemp("tweets"), "de").parent


@pytest.fixture(scope="session")
def pairs(sample):
    return list(read_pairs(sample / "general.tsv", Languages("eu", "es")))


@pytest.fixture(scope="session")
def subwords(pairs):
    return Subwords.learn((side for pair in pairs for side in pair), tiny_config().subwords)


@pytest.fixture(scope="session", params=["transformer", "gru", "lstm"])
def random_translator(request, subwords):
    """Untrained, so it does whatever the search and the text handling allow."""
    card = ModelCard(source_lang="eu", target_lang="es", model=MODELS[request.param])
    return mtm_tf.Translator(build_model(card.model, subwords.size, seed=0), subwords, card)


@pytest.fixture(scope="session")
def trained_run(sample, tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    mtm_tf.train(
        sample / "general.tsv",
        source_lang="eu",
        target_lang="es",
        out=out,
        arch="transformer",
        scale="tiny",
        settings={"training": {"steps": 450, "evaluate_every": 150}},
    )
    return out


@pytest.fixture(scope="session")
def translator(trained_run):
    return mtm_tf.Translator.load(trained_run)


@pytest.fixture(scope="session")
def reference():
    if not (python := os.environ.get("REFERENCE_PYTHON")):
        assert not os.environ.get("CI"), "CI must run the tests against transformers."
        pytest.skip("Run make references first.")
    yield (reference := Reference(python))
    reference.close()


@pytest.fixture(scope="session")
def random_classifier(reference, tmp_path_factory):
    @cache
    def write(kind, labels=3, with_head=True, problem_type=None, **tokenizer):
        folder = tmp_path_factory.mktemp(kind)
        if kind == "deberta-v2":
            marks = {"pad": "[PAD]", "bos": "[CLS]", "eos": "[SEP]", "unk": "[UNK]"}
            options = {f"{name}_id": index for index, name in enumerate(marks)}
            options |= {f"{name}_piece": piece for name, piece in marks.items()}
            (folder / "spm.model").write_bytes(
                learn_pieces(string.printable.split() + ["very long"] * 9, **options)
            )
        reference.write_classifier(
            folder, kind, labels, with_head, tokenizer, problem_type=problem_type
        )
        return folder

    return write


@pytest.fixture(scope="session")
def first_t5(reference, pairs, tmp_path_factory):
    """The first T5's layout, with random weights: ReLU, and a tied and scaled output layer."""
    folder = tmp_path_factory.mktemp("t5")
    texts = (side for pair in pairs for side in pair)
    (folder / "spiece.model").write_bytes(
        learn_pieces(texts, pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    )
    config = {
        "vocab_size": 128,
        "d_model": 16,
        "d_kv": 6,
        "d_ff": 24,
        "num_layers": 2,
        "num_heads": 2,
    }
    reference.write_translator(folder, "t5", config)
    return folder


def pytest_make_parametrize_id(val):
    """A packed file holds the time, and both test processes must give a test the same name."""
    return "bytes" if isinstance(val, bytes) else None
