"""One side of a vocabulary: a SentencePiece model, giving the ids of a `Numbering`."""

import re
import unicodedata

import numpy as np
import tensorflow as tf
import tensorflow_text
from sentencepiece import SentencePieceProcessor

from mtm_tf.text.added_tokens import tokenize_with_added
from mtm_tf.text.respelling import respellings
from mtm_tf.text.vocabulary import SPACE, Numbering

_BYTE_PIECE = re.compile(r"<0x(..)>")
# Letters with two accents, ligatures, full-width forms and the like.
_BLOCKS_OF_VARIANTS = range(0xA0, 0x3400), range(0xFB00, 0xFFF0)


class Splitter(tf.Module):
    """The arrays have an entry for each id."""

    def __init__(self, proto: bytes, numbering: Numbering, is_pretrained: bool) -> None:
        super().__init__()
        self.numbering = numbering
        self.texts = np.array([_bytes_of(piece) for piece in numbering.pieces], object)
        self.starts_word = np.array([text.startswith(b" ") for text in self.texts])
        self.ends_clause = np.array([text[-1:] in b",;:.!?)" for text in self.texts])

        processor = SentencePieceProcessor(model_proto=proto)
        pieces = processor.id_to_piece(list(range(len(processor))))
        ids = {piece: index for index, piece in enumerate(numbering.pieces)}
        self._ids = np.array([ids.get(piece, numbering.unknown_id) for piece in pieces], np.int32)
        self._tokenizer = tensorflow_text.SentencepieceTokenizer(model=proto)

        known = {each for each in pieces if len(each) == 1 and each in ids}
        known |= {each for each in numbering.added if len(each) == 1}
        self._respellings: list[tuple[str, str]] = []
        if is_pretrained:
            known |= _normalised_to(known, processor)
            self._respellings = list(respellings(known, numbering.opus_punctuation).items())
        # Those that the model can read, as they are or in another spelling.
        self.characters = "".join(sorted(known.union(*(old for _, old in self._respellings))))

    def split(self, texts: tf.Tensor) -> tf.RaggedTensor:
        for plain, characters in self._respellings:
            texts = tf.strings.regex_replace(texts, f"[{characters}]", plain)
        return tokenize_with_added(texts, self.numbering.added, self._split_plain)

    def pad(self, tokens: tf.RaggedTensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Ends each row with the end token, and gives the padded batch and its mask."""
        mask = tf.sequence_mask(tokens.row_lengths() + 1)
        shape = tf.shape(mask, out_type=tf.int64)
        return tokens.to_tensor(self.numbering.end_id, shape=shape), mask

    def _split_plain(self, texts: tf.Tensor) -> tf.RaggedTensor:
        return tf.gather(self._ids, self._tokenizer.tokenize(texts))


def _normalised_to(known: set[str], processor: SentencePieceProcessor) -> set[str]:
    """The characters that SentencePiece itself turns into known ones: ﬁ into fi."""
    variants = [
        character
        for block in _BLOCKS_OF_VARIANTS
        for character in map(chr, block)
        if _is_another_spelling(character)
    ]
    normalised = (each.replace(SPACE, "") for each in processor.normalize(variants))
    return {old for old, new in zip(variants, normalised, strict=True) if new and {*new} <= known}


def _is_another_spelling(character: str) -> bool:
    """Superscripts and fractions are not: 10² is not 102."""
    return bool(unicodedata.decomposition(character)) and unicodedata.category(character) != "No"


def _bytes_of(piece: str) -> bytes:
    byte = _BYTE_PIECE.fullmatch(piece)
    return bytes.fromhex(byte[1]) if byte else piece.replace(SPACE, " ").encode()
