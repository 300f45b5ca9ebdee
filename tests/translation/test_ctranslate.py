from pathlib import Path

import numpy as np
import pytest
import sentencepiece

from mtm_tf import MtmError, Translator, export_savedmodel
from mtm_tf.cli.main import main
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.writing import write_lines
from mtm_tf.models import build_model
from mtm_tf.storage.card import ModelCard
from tests.tiny import MODELS

ctranslate2 = pytest.importorskip("ctranslate2")

VARIANTS = {
    "transformer": MODELS["transformer"],
    "marian": MODELS["post_norm"].replace(activation="swish"),
    "t5": MODELS["t5"].replace(
        activation="gelu_tanh", scale_attention=False, scale_embeddings=False, scale_output=True
    ),
}


@pytest.fixture(scope="module")
def texts(pairs):
    return [source for source, _ in pairs[:12]]


@pytest.mark.parametrize("name", VARIANTS)
def test_random_models_give_the_same_greedy_output(name, subwords, texts, tmp_path):
    card = ModelCard(source_lang="eu", target_lang="es", model=VARIANTS[name])
    ours, rng = (
        Translator(build_model(card.model, subwords.size), subwords, card),
        np.random.default_rng(0),
    )
    for weight in ours.model.weights:
        weight.assign(rng.normal(size=weight.shape) / 2)
    ours.save(tmp_path)
    theirs, search = (
        Translator.load(tmp_path, engine="ctranslate2"),
        {"beam": 1, "keep_numbers": False},
    )
    outputs = ours.translate(texts, **search)
    assert len(set(outputs)) > 3
    assert theirs.translate(texts, **search) == outputs


def test_beams_scores_and_text_handling_agree(trained_run, translator, texts):
    texts = [*texts, "", "-", f"{texts[0]} https://example.org 🙂 {texts[1]}", "Ura 7,5 mg du."]
    theirs = Translator.load(trained_run, engine="ctranslate2")
    for ours, other in zip(translator.checked(texts), theirs.checked(texts), strict=True):
        assert other.candidates[0].text == ours.candidates[0].text
        assert other.confidence == pytest.approx(ours.confidence, abs=0.01)
    assert theirs.translate([]) == []


def test_samples_depend_on_the_seed_alone(trained_run, texts):
    theirs = Translator.load(trained_run, engine="ctranslate2")
    first, other, again = (theirs.translate(texts, sample=True, seed=n) for n in (1, 2, 1))
    assert first == again != other


def test_an_export_runs_in_ctranslate2_alone(trained_run, translator, texts, tmp_path):
    main(["export", f"--model={trained_run}", "--format=ctranslate2", f"--out={tmp_path}"])
    splitter = sentencepiece.SentencePieceProcessor(str(tmp_path / "subwords.model"))
    found = ctranslate2.Translator(str(tmp_path)).translate_batch(
        splitter.encode(texts, out_type=str), beam_size=1
    )
    outputs = [splitter.decode(each.hypotheses[0]) for each in found]
    assert outputs == translator.translate(texts, beam=1, keep_numbers=False)


def test_the_command_backtranslates_in_int8(trained_run, translator, texts, tmp_path):
    write_lines(source := tmp_path / "text", texts)
    flags = f"--model={trained_run}", f"--input={source}", f"--output={tmp_path / 'out.tsv'}"
    main(["augment", "backtranslate", *flags, "--engine=ctranslate2-int8"])
    _, *pairs = (tuple(line.split("\t")) for line in read_lines(tmp_path / "out.tsv"))
    exact = set(zip(translator.translate(texts), texts, strict=True))
    assert len(exact.intersection(pairs)) >= 0.8 * len(exact)


def test_what_it_cannot_do_is_refused(trained_run, sample, tmp_path):
    theirs = Translator.load(trained_run, engine="ctranslate2", glossary=sample / "dictionary.tsv")
    with pytest.raises(MtmError, match="glossary"):
        theirs.translate(["Ura."])
    theirs.glossary = None
    with pytest.raises(MtmError, match="without an engine"):
        export_savedmodel(theirs, tmp_path)
    with pytest.raises(MtmError, match="only Transformers"):
        Translator.load(
            Path(__file__).parents[1] / "stored_models/format1-gru", engine="ctranslate2"
        )
