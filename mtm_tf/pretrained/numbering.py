"""What the families share in numbering their tokens and naming their languages."""

from collections.abc import Collection, Mapping

from sentencepiece import SentencePieceProcessor

from mtm_tf.errors import MtmError
from mtm_tf.languages.codes import closeness
from mtm_tf.text.vocabulary import SPACE, text_pieces

_MOST_TAGS_SHOWN = 30


def ids_of(proto: bytes, offset: int = 0) -> dict[str, int]:
    """Of a SentencePiece model's pieces that stand for text."""
    pieces = text_pieces(SentencePieceProcessor(model_proto=proto))
    return {piece: index + offset for index, piece in enumerate(pieces) if piece}


def pieces_by_id(
    size: int, ids: Mapping[str, int], special: Collection[int], added: Mapping[str, int]
) -> tuple[str, ...]:
    """An added word begins with a space, and an added character does not."""
    pieces = {index: piece for piece, index in ids.items()}
    pieces |= {index: SPACE + token if token[1:] else token for token, index in added.items()}
    if max(pieces) >= size:
        raise MtmError(f"The tokenizer has {max(pieces) + 1} tokens, and the model only {size}.")
    return tuple("" if index in special else pieces.get(index, "") for index in range(size))


def tag_for(language: str | None, tags: Collection[str], role: str, origin: str) -> str:
    """The model's own name for a language: `spa` or `spa_Latn` for `es`."""
    if not tags:
        raise MtmError(f"The tokenizer of {origin} has no language tokens.")
    if language in tags:
        return str(language)
    fitting: list[str] = []
    for fit in 2, 1:
        fitting = fitting or [tag for tag in tags if language and closeness(tag, language) == fit]
    if len(fitting) == 1:
        return fitting[0]
    choices = sorted(fitting or tags)
    if len(choices) > _MOST_TAGS_SHOWN:
        if language:
            raise MtmError(f"{origin} does not know the language {language}.")
        raise MtmError(f"{origin} knows {len(tags)} languages. Give {role}, such as es.")
    raise MtmError(f"{origin} needs a {role} among {', '.join(choices)}.")
