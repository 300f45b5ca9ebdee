"""Each family's layout and token ids, on random weights. None of them has been run as published."""

import json
import shutil

import numpy as np
import pytest
import safetensors.numpy
import sentencepiece
import tensorflow as tf

from mtm_tf import MtmError, Translator
from mtm_tf.config.schema import SearchConfig
from mtm_tf.files import read_json, write_json
from mtm_tf.pretrained import open_model
from mtm_tf.text.segments import unseen
from mtm_tf.text.stand_ins import StandIns
from mtm_tf.text.subwords import Subwords
from tests.reference.parity import assert_same_log_probs, batch_of, rows
from tests.tiny import learn_pieces

SOURCES = ["Gizonak liburua erosi du.", "Mahaia etxean dago, kalean ez.", "ogia"]
TARGETS = ["El hombre ha comprado el libro.", "La mesa está en la casa.", "pan"]
SIZES = {"layers": 2, "attention_heads": 2, "ffn_dim": 24}
BART = {f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in SIZES.items()}
T5 = {"d_model": 16, "d_kv": 6, "d_ff": 24, "num_layers": 2, "num_heads": 2}


@pytest.fixture(scope="module")
def texts(pairs):
    return [side for pair in pairs[:500] for side in pair] + SOURCES + ["Translate Basque Spanish:"]


def pieces_of(proto):
    splitter = sentencepiece.SentencePieceProcessor(model_proto=proto)
    return splitter.id_to_piece(list(range(len(splitter))))


@pytest.fixture(scope="module", params=["nllb", "m2m"])
def fairseq(request, reference, texts, tmp_path_factory):
    """The folder, and transformers' names for French and Spanish."""
    given, folder = tmp_path_factory.mktemp("given"), tmp_path_factory.mktemp(request.param)
    (given / "sentencepiece.bpe.model").write_bytes(proto := learn_pieces(texts, model_type="bpe"))
    if request.param == "m2m":
        pieces = ["<s>", "<pad>", "</s>", "<unk>", *reversed(pieces_of(proto)[3:])]
        write_json(given / "vocab.json", {piece: index for index, piece in enumerate(pieces)})
        reference.write_tokenizer(given, folder, "M2M100Tokenizer")
        size, names = len(pieces) + 108, {"src_lang": "fr", "tgt_lang": "es"}
    else:
        tags = [
            "eng_Latn",
            "fra_Latn",
            "spa_Latn",
            *(f"{a}{b}x_Latn" for a in "qx" for b in "abcdefghijklmnop"),
        ]
        size = (
            reference.write_tokenizer(given, folder, "NllbTokenizer", extra_special_tokens=tags) + 2
        )
        names = {"src_lang": "fra_Latn", "tgt_lang": "spa_Latn"}
    reference.write_translator(folder, "m2m_100", {**BART, "d_model": 16, "vocab_size": size})
    return folder, names


def test_nllb_and_m2m_match_transformers(reference, fairseq):
    folder, names = fairseq
    translator = Translator.load(folder, "French", "es-ES")
    batch = batch_of(translator, SOURCES, TARGETS)
    expected = reference.tokenize(folder, SOURCES, TARGETS, **names)
    assert rows(batch.source, batch.source_mask) == expected["input_ids"]
    start = translator.subwords.start_id
    assert [[start, *row] for row in rows(batch.target, batch.target_mask)] == expected["labels"]
    assert_same_log_probs(translator, reference, folder, batch)
    with pytest.raises(MtmError, match="does not know the language tlh"):
        open_model(folder, "tlh", "es")


def assert_searches_agree(folder, *languages):
    """Step by step, in one pass, and in CTranslate2."""
    translator = Translator.load(folder, *languages)
    config, texts = SearchConfig(beam=1), tf.constant(SOURCES)
    found = translator.graph.search_texts(texts, [0, 0], config)
    tokens, lengths, scores = (each[:, 0].numpy() for each in found.hypotheses)
    target = tf.RaggedTensor.from_tensor(tokens, lengths)
    (source, mask), (target, real) = (
        translator.subwords.pad_source(found.source),
        translator.subwords.pad(target),
    )
    previous = np.pad(
        target[:, :-1], [(0, 0), (1, 0)], constant_values=translator.subwords.start_id
    )
    log_probs = tf.gather(translator.model((source, mask, previous)), target, batch_dims=2)
    np.testing.assert_allclose(np.sum(log_probs, axis=1, where=real), scores, rtol=1e-4)

    pytest.importorskip("ctranslate2")
    engine = Translator.load(folder, *languages, engine="ctranslate2")
    assert list(engine.graph.search_texts(texts, [0, 0], config).translations) == list(
        found.translations
    )


def test_a_search_starts_after_the_language_token(fairseq):
    assert_searches_agree(fairseq[0], "fr", "es")


def test_mt5_matches_transformers(reference, texts, tmp_path):
    proto = learn_pieces(
        texts, pad_id=0, eos_id=1, unk_id=2, bos_id=-1, byte_fallback=True, vocab_size=400
    )
    (tmp_path / "spiece.model").write_bytes(proto)
    reference.write_translator(tmp_path, "mt5", {**T5, "vocab_size": 512}, own_output_table=True)
    translator = Translator.load(tmp_path, "eu", "es")
    assert_same_log_probs(translator, reference, tmp_path, batch_of(translator, SOURCES, TARGETS))


def test_madlad_matches_transformers(reference, texts, tmp_path):
    """Its start token is not its pad token, and its file has no shared.weight."""
    proto = learn_pieces(texts, user_defined_symbols=["<2es>", "<2zh>", "<2zh_Hant>"])
    (tmp_path / "spiece.model").write_bytes(proto)
    ids = {"decoder_start_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    config = {**T5, **ids, "feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}
    reference.write_translator(tmp_path, "t5", {**config, "vocab_size": 128}, own_output_table=True)
    published = shutil.copytree(tmp_path, tmp_path.with_name("madlad"))
    weights = safetensors.numpy.load_file(published / "model.safetensors")
    weights["decoder.embed_tokens.weight"] = weights.pop("shared.weight")
    safetensors.numpy.save_file(weights, published / "model.safetensors")

    translator = Translator.load(published, "eu", "spa")
    batch = batch_of(translator, SOURCES, TARGETS)
    splitter = sentencepiece.SentencePieceProcessor(model_proto=proto)
    assert rows(batch.source, batch.source_mask) == [
        [*splitter.encode(f"<2es> {s}"), 2] for s in SOURCES
    ]
    assert translator.subwords.start_id == 0
    assert translator.subwords.banned[splitter.piece_to_id("<2zh>")]
    assert_same_log_probs(translator, reference, tmp_path, batch)


def test_marian_with_two_vocabularies_matches_transformers(reference, marian, tmp_path):
    sizes = []
    for side, name, first in (
        ("source", "vocab.json", "</s>"),
        ("target", "target_vocab.json", "<s>"),
    ):
        shutil.copy(marian / f"{side}.spm", tmp_path)
        own = pieces_of((marian / f"{side}.spm").read_bytes())
        pieces = dict.fromkeys(
            [
                "</s>",
                "<pad>",
                first,
                *own[:: 1 if side == "source" else -1],
                *(["▁more"] if side == "source" else []),
            ]
        )
        write_json(tmp_path / name, {piece: index for index, piece in enumerate(pieces)})
        sizes.append(len(pieces))
    write_json(tmp_path / "tokenizer_config.json", {"separate_vocabs": True})
    config = {**BART, "d_model": 16, "share_encoder_decoder_embeddings": False}
    config |= {"vocab_size": sizes[0], "decoder_vocab_size": sizes[1]}
    reference.write_translator(
        tmp_path, "marian", config | {"pad_token_id": 1, "decoder_start_token_id": 1}
    )

    Translator.load(tmp_path, "eu", "es").save(stored := tmp_path / "stored")
    translator = Translator.load(stored)
    batch = batch_of(translator, SOURCES, TARGETS)
    expected = reference.tokenize(tmp_path, SOURCES, TARGETS)
    assert rows(batch.source, batch.source_mask) == expected["input_ids"]
    assert rows(batch.target, batch.target_mask) == expected["labels"]
    assert_same_log_probs(translator, reference, tmp_path, batch)
    assert_searches_agree(stored)


def test_marian_knows_its_languages_by_any_code(marian, tmp_path):
    folder = shutil.copytree(marian, tmp_path / "model")
    write_json(folder / "tokenizer_config.json", {"source_lang": "eus", "target_lang": "spa"})
    assert open_model(folder, "Basque", "es_ES").card.languages == ("Basque", "es_ES")
    with pytest.raises(MtmError, match="translates from eus, not es"):
        open_model(folder, "es", "eu")
    with pytest.raises(MtmError, match="translates to spa, not fr"):
        open_model(folder, "eu", "fr")

    write_json(folder / "tokenizer_config.json", {"source_lang": "mul", "target_lang": "ROMANCE"})
    ids = read_json(folder / "vocab.json")
    ids[">>spa<<"] = ids.pop("<s>")
    (folder / "vocab.json").write_text(json.dumps(ids))
    for unknown in None, "fr":
        with pytest.raises(MtmError, match="needs a target_lang among spa"):
            open_model(folder, "de", unknown)
    for code in "spa", "es", ">>spa<<":
        assert open_model(folder, "de", code).vocabulary().numbering.prompt == (ids[">>spa<<"],)


def test_typographic_marks_are_read_as_plain_ones(marian, texts, tmp_path):
    folder = shutil.copytree(marian, tmp_path / "model")
    proto = learn_pieces([*texts, *['"fi" l\'a 1-2 … “a”'] * 9], character_coverage=1)
    (folder / "source.spm").write_bytes(proto)
    pieces = dict.fromkeys([*pieces_of(proto), "<pad>"])
    write_json(folder / "vocab.json", {piece: index for index, piece in enumerate(pieces)})
    subwords = Subwords(open_model(folder).vocabulary())
    typographic, plain = "«ﬁ» „l’a“ 1–2… ”ò 2²", '"fi" "l\'a" 1-2... "o 2X1'
    shown = StandIns(tf.constant([typographic]), unseen(subwords.source.characters)).shown
    assert subwords.encode(shown).to_list() == subwords.encode([plain.replace("X", " X")]).to_list()
