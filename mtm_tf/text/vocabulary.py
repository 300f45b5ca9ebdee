"""A vocabulary as it is stored. `Subwords` puts it to work."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from mtm_tf.config.settings import Settings, later_setting
from mtm_tf.errors import MtmError
from mtm_tf.files import parse_json
from mtm_tf.text.lexicon import Lexicon

_SPLITTER, _TARGET_SPLITTER, _NUMBERING = "subwords.model", "target.model", "numbering.json"
LEXICON = "lexicon.json"
SPACE = "\N{LOWER ONE EIGHTH BLOCK}"


class Numbering(Settings):
    """The token ids of a pretrained model, which need not be its SentencePiece model's."""

    pieces: tuple[str, ...]  # by id; empty for an id that stands for no text
    start_id: int
    end_id: int
    unknown_id: int
    prompt: tuple[int, ...] = ()  # goes before every source sentence
    added: dict[str, int] = later_setting({})  # tokens that the SentencePiece model lacks
    opus_punctuation: bool = later_setting(False)  # it was trained on plain quotes
    source: Numbering | None = later_setting(None)  # where the source has ids of its own


@dataclass(frozen=True)
class Vocabulary:
    splitter: bytes  # a SentencePiece model
    target_splitter: bytes | None = None  # where the target language has its own
    numbering: Numbering | None = None
    lexicon: Lexicon | None = None  # glosses the source before it is split

    @classmethod
    def read(cls, folder: Path) -> Vocabulary:
        names = _SPLITTER, _TARGET_SPLITTER, _NUMBERING, LEXICON
        paths = [folder / name for name in names if (folder / name).exists()]
        return cls.from_files({path.name: path.read_bytes() for path in paths}, folder)

    @classmethod
    def from_files(cls, files: Mapping[str, bytes], origin: str | Path) -> Vocabulary:
        def settings[Stored: Settings](kind: type[Stored], name: str) -> Stored | None:
            place = f"{origin}/{name}"
            return kind.checked(parse_json(files[name], place), place) if name in files else None

        if _SPLITTER not in files:
            raise MtmError(f"{origin} lacks its {_SPLITTER}.")
        return cls(
            files[_SPLITTER],
            files.get(_TARGET_SPLITTER),
            settings(Numbering, _NUMBERING),
            settings(Lexicon, LEXICON),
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
