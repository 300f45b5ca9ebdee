"""A vocabulary as it is stored. `Subwords` puts it to work."""

from dataclasses import dataclass
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from mtm_tf.config.settings import Settings
from mtm_tf.files import read_json
from mtm_tf.text.lexicon import Lexicon

_SPLITTER, _TARGET_SPLITTER, _NUMBERING = "subwords.model", "target.model", "numbering.json"
LEXICON = "lexicon.json"


class Numbering(Settings):
    """The token ids of a pretrained model, which need not be its SentencePiece model's."""

    pieces: tuple[str, ...]  # by id; empty for an id that stands for no text
    start_id: int
    end_id: int
    unknown_id: int
    prompt: tuple[int, ...] = ()  # goes before every source sentence


@dataclass(frozen=True)
class Vocabulary:
    splitter: bytes  # a SentencePiece model
    target_splitter: bytes | None = None  # where the target language has its own
    numbering: Numbering | None = None
    lexicon: Lexicon | None = None  # glosses the source before it is split

    @classmethod
    def read(cls, folder: Path) -> "Vocabulary":
        target, numbering = folder / _TARGET_SPLITTER, folder / _NUMBERING
        return cls(
            (folder / _SPLITTER).read_bytes(),
            target.read_bytes() if target.exists() else None,
            Numbering.resolve(read_json(numbering), origin=numbering)
            if numbering.exists()
            else None,
            Lexicon.read(folder / LEXICON) if (folder / LEXICON).exists() else None,
        )

    def files(self) -> dict[str, bytes]:
        files = {
            _SPLITTER: self.splitter,
            _TARGET_SPLITTER: self.target_splitter,
            _NUMBERING: self.numbering.model_dump_json().encode() if self.numbering else None,
            LEXICON: self.lexicon.model_dump_json().encode() if self.lexicon else None,
        }
        return {name: content for name, content in files.items() if content}


def text_pieces(splitter: SentencePieceProcessor) -> tuple[str, ...]:
    """A SentencePiece model's pieces by id, with its special ones left empty."""
    return tuple(
        ""
        if splitter.is_control(index) or splitter.is_unknown(index)
        else splitter.id_to_piece(index)
        for index in range(len(splitter))
    )
