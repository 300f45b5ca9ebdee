"""M2M-100 and NLLB-200: one network, and two ways to number their tokens.

The source begins with its language's token. The decoder reads the end token and then the target
language's token, so to us that one is the start token.
"""

import re
from functools import partial
from typing import NamedTuple

from mtm_tf.errors import MtmError
from mtm_tf.pretrained.bart_layout import bart_config, convert_bart
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.pretrained.converted import ConvertedCheckpoint
from mtm_tf.pretrained.numbering import ids_of, pieces_by_id, tag_for
from mtm_tf.pretrained.tokenizer_files import TokenizerFiles
from mtm_tf.storage.card import ModelCard
from mtm_tf.text.vocabulary import Numbering, Vocabulary

_SPLITTER = "sentencepiece.bpe.model"
# fairseq's first ids are <s>, <pad>, </s> and <unk>. Its SentencePiece models have no <pad>.
_SPECIAL_IDS, _UNKNOWN_ID = range(4), 3
FIRST_PIECES = "<unk>", "<s>", "</s>"
# M2M-100's language tokens follow its vocabulary in this order, which only its code records.
_M2M_LANGUAGES = {
    "m2m100": """af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga
        gd gl gu ha he hi hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk
        ml mn mr ms my ne nl no ns oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su sv sw ta th
        tl tn tr uk ur uz vi wo xh yi yo zh zu""",
    "wmt21": "en ha is ja cs ru zh de",
}
_NLLB_LANGUAGE = re.compile(r"[a-z]{2,3}_[A-Z][a-z]{3}")


class _Tokens(NamedTuple):
    splitter: bytes
    pieces: dict[str, int]
    languages: dict[str, int]


def open_m2m(
    checkpoint: Checkpoint, source_lang: str | None, target_lang: str | None
) -> ConvertedCheckpoint:
    theirs, files = checkpoint.config, TokenizerFiles(checkpoint)
    if files.config.get("legacy_behaviour"):
        raise MtmError(
            f"{checkpoint.name} has its language token after the source (legacy_behaviour), "
            "which is not supported."
        )
    config = bart_config(
        checkpoint, fairseq_positions=True, token_before_start=theirs["decoder_start_token_id"]
    )
    is_m2m = (checkpoint.folder / "vocab.json").exists()
    splitter, ids, languages = _m2m_tokens(files) if is_m2m else _nllb_tokens(files)
    source = tag_for(source_lang, languages, "source_lang", checkpoint.name)
    target = tag_for(target_lang or "en", languages, "target_lang", checkpoint.name)
    special = {*_SPECIAL_IDS, *languages.values()}
    added = {
        t: index for t, index in files.added_ids(special=False).items() if index not in special
    }
    numbering = Numbering(
        pieces=pieces_by_id(theirs["vocab_size"], ids, special, added),
        start_id=languages[target],
        end_id=theirs["eos_token_id"],
        unknown_id=_UNKNOWN_ID,
        prompt=(languages[source],),
        added=added,
    )
    card = ModelCard(
        source_lang=source_lang or source, target_lang=target_lang or "en", model=config
    )
    vocabulary = Vocabulary(splitter, numbering=numbering)
    return ConvertedCheckpoint(
        checkpoint.name, card, checkpoint, vocabulary, partial(convert_bart, config)
    )


def _m2m_tokens(files: TokenizerFiles) -> _Tokens:
    ids = files.ids_in("vocab.json")
    codes = _M2M_LANGUAGES[files.config.get("language_codes", "m2m100")].split()
    languages = {code: len(ids) + index for index, code in enumerate(codes)}
    return _Tokens(files.sentencepiece(_SPLITTER), ids, languages)


def _nllb_tokens(files: TokenizerFiles) -> _Tokens:
    splitter = files.sentencepiece(_SPLITTER, FIRST_PIECES)
    languages = {
        token["content"]: token["id"]
        for token in files.added
        if _NLLB_LANGUAGE.fullmatch(token["content"])
    }
    return _Tokens(splitter, ids_of(splitter, offset=1), languages)
