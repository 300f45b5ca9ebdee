"""Marian models, such as OPUS-MT's."""

from functools import partial

from mtm_tf.errors import MtmError
from mtm_tf.languages.codes import bare_code, language_named
from mtm_tf.pretrained.bart_layout import bart_config, convert_bart
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.pretrained.converted import ConvertedCheckpoint
from mtm_tf.pretrained.numbering import pieces_by_id, tag_for
from mtm_tf.pretrained.tokenizer_files import TokenizerFiles
from mtm_tf.storage.card import ModelCard
from mtm_tf.text.vocabulary import Numbering, Vocabulary

# The code of a model that reads or writes many languages.
_MANY = "mul"


def open_marian(
    checkpoint: Checkpoint, source_lang: str | None, target_lang: str | None
) -> ConvertedCheckpoint:
    theirs, files = checkpoint.config, TokenizerFiles(checkpoint)
    has_two_tables = not theirs.get("share_encoder_decoder_embeddings", True)
    config = bart_config(
        checkpoint,
        norm_first=False,
        frozen_token=theirs["decoder_start_token_id"],
        source_vocabulary=theirs["vocab_size"] if has_two_tables else None,
        tied_output=theirs.get("tie_word_embeddings", True),
    )
    own_source, own_target = (files.config.get(f"{side}_lang") for side in ("source", "target"))
    target_lang = target_lang and target_lang.strip("<>")
    ids = files.ids_in("vocab.json")
    # A model of several target languages has a tag for each, such as >>spa<<.
    tags = {piece[2:-2]: ids[piece] for piece in ids if piece[:2] + piece[-2:] == ">><<"}
    _require_language(source_lang, own_source, f"{checkpoint.name} translates from")
    prompt: tuple[int, ...] = ()
    if tags:
        prompt = (tags[tag_for(target_lang or own_target, tags, "target_lang", checkpoint.name)],)
    else:
        _require_language(target_lang, own_target, f"{checkpoint.name} translates to")

    added = files.added_ids(special=False)
    numbering = _numbering(checkpoint, ids, theirs["vocab_size"], set(tags.values()), added)
    if has_two_tables:
        separate = files.config.get("separate_vocabs")
        target_ids = files.ids_in("target_vocab.json") if separate else ids
        size = theirs.get("decoder_vocab_size") or theirs["vocab_size"]
        target = _numbering(checkpoint, target_ids, size, set(), {} if separate else added)
        numbering = target.model_copy(update={"source": numbering})
    reads, writes = (
        checkpoint.required(name).read_bytes() for name in ("source.spm", "target.spm")
    )
    vocabulary = Vocabulary(reads, writes, numbering.model_copy(update={"prompt": prompt}))
    card = ModelCard(
        source_lang=source_lang or own_source or "source",
        target_lang=target_lang or own_target or "target",
        model=config,
    )
    return ConvertedCheckpoint(
        checkpoint.name, card, checkpoint, vocabulary, partial(convert_bart, config)
    )


def _require_language(given: str | None, own: str | None, claim: str) -> None:
    """`own` may list languages, as in `fr+es`, or name a family that we cannot check: `ROMANCE`."""
    if not given or not own or not language_named(given):
        return
    codes = own.split("+")
    if _MANY in codes or not all(map(language_named, codes)):
        return
    if bare_code(given) not in map(bare_code, codes):
        raise MtmError(f"{claim} {own}, not {given}.")


def _numbering(
    checkpoint: Checkpoint, ids: dict[str, int], size: int, tags: set[int], added: dict[str, int]
) -> Numbering:
    start, end = checkpoint.config["decoder_start_token_id"], ids["</s>"]
    special = {ids.get("<pad>", start), end, ids["<unk>"], *tags}
    return Numbering(
        pieces=pieces_by_id(size, ids, special, added),
        start_id=start,
        end_id=end,
        unknown_id=ids["<unk>"],
        added=added,
        opus_punctuation=True,
    )
