import json
import random

import pytest
import sentencepiece

from tests.tiny import learn_pieces


@pytest.fixture(scope="session")
def marian(reference, pairs, tmp_path_factory):
    """A Marian checkpoint with random weights, laid out like OPUS-MT's."""
    folder = tmp_path_factory.mktemp("marian")
    pieces = set()
    for side, texts in zip(("source", "target"), zip(*pairs, strict=True), strict=True):
        (folder / f"{side}.spm").write_bytes(proto := learn_pieces(texts))
        splitter = sentencepiece.SentencePieceProcessor(model_proto=proto)
        pieces |= set(map(splitter.id_to_piece, range(len(splitter))))
    pieces = [*random.Random(0).sample(sorted(pieces), len(pieces)), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({piece: i for i, piece in enumerate(pieces)}))
    (folder / "tokenizer_config.json").write_text('{"source_lang": "eu", "target_lang": "es"}')
    pad, end = len(pieces) - 1, pieces.index("</s>")
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 24}
    config = dict(
        vocab_size=len(pieces),
        d_model=16,
        **{f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()},
        activation_function="swish",
        scale_embedding=True,
        pad_token_id=pad,
        decoder_start_token_id=pad,
        eos_token_id=end,
        forced_eos_token_id=None,
    )
    reference.write_translator(folder, "marian", config)
    return folder
