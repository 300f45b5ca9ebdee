"""Joint BPE with byte fallback: learned by SentencePiece, applied in the graph by TF.Text."""

import io
import re
from collections.abc import Iterable

import numpy as np
import sentencepiece
import tensorflow as tf
import tensorflow_text

from mtm_tf.config.schema import SubwordConfig
from mtm_tf.errors import MtmError

_BYTE_PIECE = re.compile(r"<0x(..)>")
_SPACE = "\N{LOWER ONE EIGHTH BLOCK}"


class Subwords(tf.Module):
    """A vocabulary. `proto` is a SentencePiece model file's content."""

    def __init__(self, proto: bytes) -> None:
        super().__init__()
        self.proto = proto
        processor = sentencepiece.SentencePieceProcessor(model_proto=proto)
        self.size: int = processor.get_piece_size()
        self.start_id: int = processor.bos_id()
        self.end_id: int = processor.eos_id()
        pieces = processor.id_to_piece(list(range(self.size)))
        texts = [_text_of(piece) for piece in pieces]

        self.characters = "".join(piece for piece in pieces if len(piece) == 1)
        # Control characters are banned because a line break would misalign the output.
        self.banned = np.array([min(text) < " " for text in texts])
        self.banned[[processor.unk_id(), self.start_id]] = True
        self.blank = np.array([text.isspace() for text in texts])
        self.starts_word = np.array([text.startswith(" ") for text in texts])
        self.ends_clause = np.array([text[-1] in ",;:.!?)" for text in texts])
        self._tokenizer = tensorflow_text.SentencepieceTokenizer(model=proto)

    @classmethod
    def learn(cls, sentences: Iterable[str], config: SubwordConfig) -> "Subwords":
        """Learns up to `config.size` pieces: fewer if the text has no more to merge."""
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
                normalizer=normalizer,
            )
        except RuntimeError as error:
            if needed := re.search(r"smaller than required_chars. \d+ vs (\d+)", str(error)):
                raise MtmError(
                    f"subwords.size must be at least {needed[1]} for this text."
                ) from None
            raise
        return cls(model.getvalue())

    def encode(self, texts: tf.Tensor) -> tf.RaggedTensor:
        return self._tokenizer.tokenize(texts)

    def decode(self, tokens: tf.RaggedTensor) -> tf.Tensor:
        return self._tokenizer.detokenize(tokens)

    def pad(self, tokens: tf.RaggedTensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Ends each row with the end token, and gives the padded batch and its mask."""
        mask = tf.sequence_mask(tokens.row_lengths() + 1)
        return tokens.to_tensor(self.end_id, shape=tf.shape(mask, out_type=tf.int64)), mask


def _text_of(piece: str) -> str:
    byte = _BYTE_PIECE.fullmatch(piece)
    return chr(int(byte[1], 16)) if byte else piece.replace(_SPACE, " ")
