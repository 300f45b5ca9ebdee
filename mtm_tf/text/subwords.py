"""Subwords: learned by SentencePiece, applied in the graph by TF.Text."""

import io
import re
from collections.abc import Iterable

import numpy as np
import sentencepiece
import tensorflow as tf

from mtm_tf.config.schema import SubwordConfig
from mtm_tf.errors import MtmError
from mtm_tf.text.glosser import Glosser
from mtm_tf.text.splitter import Splitter
from mtm_tf.text.stand_ins import LEARNED_STAND_INS, MOST_STAND_INS
from mtm_tf.text.vocabulary import Numbering, Vocabulary, text_pieces

MOST_PAIRS_TO_LEARN_FROM = 1_000_000


class Subwords(tf.Module):
    """Text to token ids and back, for our vocabularies and for pretrained ones."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.numbering = numbering = vocabulary.numbering or _own_numbering(vocabulary.splitter)
        self.size = len(numbering.pieces)
        self.start_id, self.end_id = numbering.start_id, numbering.end_id
        self._prompt = np.array([numbering.prompt], np.int32)
        is_pretrained = vocabulary.numbering is not None
        self.source = Splitter(vocabulary.splitter, numbering.source or numbering, is_pretrained)
        self.target = self.source
        if vocabulary.target_splitter:
            self.target = Splitter(vocabulary.target_splitter, numbering, is_pretrained)
        self._glosser = Glosser(vocabulary.lexicon) if vocabulary.lexicon else None

        # Control characters are banned because a line break would misalign the output.
        self.banned = np.array([min(text, default=0) < ord(" ") for text in self.target.texts])
        self.banned[self.end_id] = False
        self.blank = np.array([text.isspace() for text in self.target.texts])

    @classmethod
    def learn(cls, sentences: Iterable[str], config: SubwordConfig) -> Subwords:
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
        ids = np.flatnonzero(self.target.starts_word).tolist()
        texts = {index: self.target.texts[index][1:].decode(errors="replace") for index in ids}
        return {index: text for index, text in texts.items() if text.isalpha() and text.islower()}

    def encode(self, texts: tf.Tensor) -> tf.RaggedTensor:
        return self.source.split(self._glosser(texts) if self._glosser else texts)

    def encode_target(self, texts: tf.Tensor) -> tf.RaggedTensor:
        return self.target.split(texts)

    def decode(self, tokens: tf.RaggedTensor) -> tf.Tensor:
        texts = tf.strings.strip(
            tf.strings.reduce_join(tf.gather(self.target.texts, tokens), axis=1)
        )
        # A model may give bytes that make no character.
        return tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8", errors="replace")

    def pad(self, tokens: tf.RaggedTensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Ends each target with the end token, and gives the padded batch and its mask."""
        return self.target.pad(tokens)

    def pad_source(self, tokens: tf.RaggedTensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Like `pad`, with the model's prompt before each row."""
        padded, mask = self.source.pad(tokens)
        prompts = tf.tile(self._prompt, [tf.shape(padded)[0], 1])
        mask = tf.concat([tf.ones_like(prompts, tf.bool), mask], axis=1)
        return tf.concat([prompts, padded], axis=1), mask


def _own_numbering(proto: bytes) -> Numbering:
    processor = sentencepiece.SentencePieceProcessor(model_proto=proto)
    return Numbering(
        pieces=text_pieces(processor),
        start_id=processor.bos_id(),
        end_id=processor.eos_id(),
        unknown_id=processor.unk_id(),
    )
