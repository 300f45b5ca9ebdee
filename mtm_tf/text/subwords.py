"""Subwords: learned by SentencePiece, applied in the graph by TF.Text."""

import io
import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import sentencepiece
import tensorflow as tf
import tensorflow_text

from mtm_tf.config.schema import SubwordConfig
from mtm_tf.errors import MtmError
from mtm_tf.text.glosser import Glosser
from mtm_tf.text.stand_ins import LEARNED_STAND_INS, MOST_STAND_INS
from mtm_tf.text.vocabulary import Numbering, Vocabulary, text_pieces

MOST_PAIRS_TO_LEARN_FROM = 1_000_000

_BYTE_PIECE = re.compile(r"<0x(..)>")
_SPACE = "\N{LOWER ONE EIGHTH BLOCK}"
_END_OF_LATIN = 0x250


class Subwords(tf.Module):
    """Text to token ids and back, for our vocabularies and for pretrained ones."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.numbering = numbering = vocabulary.numbering or _own_numbering(vocabulary.splitter)
        self.size = len(numbering.pieces)
        self.start_id, self.end_id = numbering.start_id, numbering.end_id
        self._prompt = np.array([numbering.prompt], np.int32)
        self._source = self._target = _Splitter(vocabulary.splitter, numbering)
        if vocabulary.target_splitter:
            self._target = _Splitter(vocabulary.target_splitter, numbering)
        self.characters = self._source.characters
        self._glosser = Glosser(vocabulary.lexicon) if vocabulary.lexicon else None

        texts = [_bytes_of(piece) for piece in numbering.pieces]
        self._texts = np.array(texts, object)
        # Control characters are banned because a line break would misalign the output.
        self.banned = np.array([min(text, default=0) < ord(" ") for text in texts])
        self.banned[self.end_id] = False
        self.blank = np.array([text.isspace() for text in texts])
        self.starts_word = np.array([text.startswith(b" ") for text in texts])
        self.ends_clause = np.array([text[-1:] in b",;:.!?)" for text in texts])

    @classmethod
    def learn(cls, sentences: Iterable[str], config: SubwordConfig) -> "Subwords":
        """Learns up to `config.size` pieces: fewer if the text has no more to merge.

        Any frequent word becomes a piece, so pass users' pairs through `sides_without_names`.
        """
        model = io.BytesIO()
        sentencepiece.set_min_log_level(2)
        # The default rules, NFKC, would turn 10² into 102. With none, TF.Text logs on every load.
        normalizer = sentencepiece.SentencePieceNormalizer(
            norm_map=[("\N{NO-BREAK SPACE}", " ")],
            add_dummy_prefix=True,
            escape_whitespaces=True,
            remove_extra_whitespaces=True,
        )
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter(sentences),
                model_writer=model,
                model_type="bpe",
                vocab_size=config.size,
                hard_vocab_limit=False,
                character_coverage=config.character_coverage,
                byte_fallback=True,
                split_digits=True,
                user_defined_symbols=LEARNED_STAND_INS,
                normalizer=normalizer,
            )
        except RuntimeError as error:
            if needed := re.search(r"smaller than required_chars. \d+ vs (\d+)", str(error)):
                raise MtmError(
                    f"subwords.size must be at least {needed[1]} for this text."
                ) from None
            raise
        return cls(Vocabulary(model.getvalue()))

    @property
    def learns_stand_ins(self) -> bool:
        """Whether it has pieces for stand-ins, which its model then meets in training."""
        return not self.vocabulary.numbering and LEARNED_STAND_INS[0] in self.numbering.pieces

    @property
    def stand_ins(self) -> int:
        """How many different stand-ins its model copies."""
        if self.vocabulary.numbering:
            return MOST_STAND_INS
        return len(LEARNED_STAND_INS) if self.learns_stand_ins else 0

    def words(self) -> dict[int, str]:
        """The pieces that are lower-case words on their own, by id."""
        ids = np.flatnonzero(self.starts_word).tolist()
        texts = {index: self._texts[index][1:].decode(errors="replace") for index in ids}
        return {index: text for index, text in texts.items() if text.isalpha() and text.islower()}

    def encode(self, texts: tf.Tensor) -> tf.RaggedTensor:
        return self._source.split(self._glosser(texts) if self._glosser else texts)

    def encode_target(self, texts: tf.Tensor) -> tf.RaggedTensor:
        return self._target.split(texts)

    def decode(self, tokens: tf.RaggedTensor) -> tf.Tensor:
        texts = tf.strings.strip(tf.strings.reduce_join(tf.gather(self._texts, tokens), axis=1))
        # A model may give bytes that make no character.
        return tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8", errors="replace")

    def pad(self, tokens: tf.RaggedTensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Ends each row with the end token, and gives the padded batch and its mask."""
        mask = tf.sequence_mask(tokens.row_lengths() + 1)
        return tokens.to_tensor(self.end_id, shape=tf.shape(mask, out_type=tf.int64)), mask

    def pad_source(self, tokens: tf.RaggedTensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Like `pad`, with the model's prompt before each row."""
        padded, mask = self.pad(tokens)
        prompts = tf.tile(self._prompt, [tf.shape(padded)[0], 1])
        mask = tf.concat([tf.ones_like(prompts, tf.bool), mask], axis=1)
        return tf.concat([prompts, padded], axis=1), mask


class _Splitter(tf.Module):
    """One SentencePiece model, giving the ids of a `Numbering`."""

    def __init__(self, proto: bytes, numbering: Numbering) -> None:
        super().__init__()
        processor = sentencepiece.SentencePieceProcessor(model_proto=proto)
        pieces = processor.id_to_piece(list(range(len(processor))))
        ids = {piece: index for index, piece in enumerate(numbering.pieces)}
        self._ids = np.array([ids.get(piece, numbering.unknown_id) for piece in pieces], np.int32)
        self._tokenizer = tensorflow_text.SentencepieceTokenizer(model=proto)

        known = {piece for piece in pieces if len(piece) == 1 and piece in ids}
        # Without byte fallback, as in T5, Italian's ì and ò would be unknown tokens.
        plain = {} if "<0x00>" in ids else _plain_vowels(known)
        self._respelling = np.array(
            [ord(plain.get(chr(c), chr(c))) for c in range(_END_OF_LATIN)], np.int32
        )
        self._respells = bool(plain)
        self.characters = "".join(sorted(known | plain.keys()))

    def split(self, texts: tf.Tensor) -> tf.RaggedTensor:
        if self._respells:
            codes = tf.strings.unicode_decode(texts, "UTF-8")
            latin = tf.gather(self._respelling, tf.minimum(codes.values, _END_OF_LATIN - 1))
            codes = codes.with_values(tf.where(codes.values < _END_OF_LATIN, latin, codes.values))
            texts = tf.strings.unicode_encode(codes, "UTF-8")
        return tf.gather(self._ids, self._tokenizer.tokenize(texts))


def _plain_vowels(known: set[str]) -> dict[str, str]:
    """Each unknown accented vowel's letter without its accent."""
    bases = {chr(c): unicodedata.normalize("NFD", chr(c))[0] for c in range(_END_OF_LATIN)}
    vowels = known & set("aeiouAEIOU")
    return {
        letter: base for letter, base in bases.items() if letter not in known and base in vowels
    }


def _own_numbering(proto: bytes) -> Numbering:
    processor = sentencepiece.SentencePieceProcessor(model_proto=proto)
    return Numbering(
        pieces=text_pieces(processor),
        start_id=processor.bos_id(),
        end_id=processor.eos_id(),
        unknown_id=processor.unk_id(),
    )


def _bytes_of(piece: str) -> bytes:
    byte = _BYTE_PIECE.fullmatch(piece)
    return bytes.fromhex(byte[1]) if byte else piece.replace(_SPACE, " ").encode()
