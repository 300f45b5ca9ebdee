"""A checkpoint's SentencePiece model and added tokens, from whichever files it has.

transformers 5 writes only tokenizer.json, which holds all that a SentencePiece model does.
"""

import base64
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib import import_module
from typing import Any

from mtm_tf.errors import MtmError
from mtm_tf.files import read_json
from mtm_tf.pretrained.checkpoint import Checkpoint

_MARKS_OF_A_SEQUENCE = re.compile(r"</?s>|<pad>|<unk>|<mask>|\[(?:CLS|SEP|PAD|UNK|MASK)\]")
_BYTE_PIECE = re.compile(r"<0x[0-9A-F]{2}>")


class TokenizerFiles:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self.config = checkpoint.optional_json("tokenizer_config.json")

    @cached_property
    def whole(self) -> dict[str, Any]:
        """The content of tokenizer.json, if there is one."""
        return self._checkpoint.optional_json("tokenizer.json")

    @cached_property
    def added(self) -> list[dict[str, Any]]:
        """Each has its `content`, its `id` and whether it is `special`."""
        if listed := self.config.get("added_tokens_decoder"):
            tokens = [{**token, "id": int(index)} for index, token in listed.items()]
        elif self.whole:
            tokens = self.whole.get("added_tokens", [])
        else:
            special = self.config.get("additional_special_tokens") or []
            tokens = [
                {"content": content, "id": index, "special": content in special}
                for content, index in self._checkpoint.optional_json("added_tokens.json").items()
            ]
        return [token for token in tokens if not _MARKS_OF_A_SEQUENCE.fullmatch(token["content"])]

    def added_ids(self, special: bool) -> dict[str, int]:
        return {
            token["content"]: token["id"]
            for token in self.added
            if bool(token.get("special")) == special
        }

    def adds_prefix_space(self) -> bool:
        """For a byte-level tokenizer, whose first word otherwise has no space."""
        stated = (step.get("add_prefix_space") for step in _steps(self.whole.get("pre_tokenizer")))
        return self.config.get("add_prefix_space", any(stated))

    def sentencepiece(self, name: str, first_pieces: Sequence[str] = ()) -> bytes:
        """The file `name`, or else its equal made from tokenizer.json.

        fairseq's models number their first pieces in another order than their SentencePiece
        model does. `first_pieces` are that model's.
        """
        if (self._checkpoint.folder / name).exists():
            return (self._checkpoint.folder / name).read_bytes()
        if not self.whole:
            raise MtmError(f"{self._checkpoint.name} has neither {name} nor tokenizer.json.")
        return _as_sentencepiece(self.whole, first_pieces, self._checkpoint.name)

    def ids_in(self, name: str) -> dict[str, int]:
        return read_json(self._checkpoint.required(name))


def _as_sentencepiece(whole: dict[str, Any], first_pieces: Sequence[str], origin: str) -> bytes:
    # Late, because few commands need it. Its classes are made as it is imported.
    schema = import_module("sentencepiece.sentencepiece_model_pb2")
    model, proto = whole["model"], schema.ModelProto()
    if model["type"] == "Unigram":
        scored = dict(model["vocab"])
        unknown = model["vocab"][model["unk_id"]][0]
    elif model["type"] == "BPE":
        # The earlier a piece was learned, the sooner it is merged.
        ordered = sorted(model["vocab"], key=model["vocab"].get)
        scored = {piece: -float(rank) for rank, piece in enumerate(ordered)}
        unknown, proto.trainer_spec.model_type = model["unk_token"], schema.TrainerSpec.BPE
    else:
        raise MtmError(f"{origin} has a {model['type']} tokenizer, not a SentencePiece one.")
    if first_pieces:
        others = {p: score for p, score in scored.items() if not _MARKS_OF_A_SEQUENCE.fullmatch(p)}
        scored = dict.fromkeys(first_pieces, 0.0) | others

    special = {token["content"] for token in whole.get("added_tokens", []) if token["special"]}
    kinds = schema.ModelProto.SentencePiece
    proto.trainer_spec.byte_fallback = has_bytes = bool(model.get("byte_fallback"))
    for piece, score in scored.items():
        if piece == unknown:
            kind = kinds.UNKNOWN
        elif has_bytes and _BYTE_PIECE.fullmatch(piece):
            kind = kinds.BYTE
        elif (
            piece in special
            or _MARKS_OF_A_SEQUENCE.fullmatch(piece)
            or _BYTE_PIECE.fullmatch(piece)
        ):
            kind = kinds.CONTROL
        else:
            kind = kinds.NORMAL
        proto.pieces.add(piece=piece, score=score, type=kind)

    for step in _steps(whole.get("normalizer")):
        if rules := step.get("precompiled_charsmap"):
            proto.normalizer_spec.precompiled_charsmap = base64.b64decode(rules)
    for step in _steps(whole.get("pre_tokenizer")):
        if step.get("prepend_scheme") == "never" or step.get("add_prefix_space") is False:
            proto.normalizer_spec.add_dummy_prefix = False
    return proto.SerializeToString()


def _steps(stage: dict[str, Any] | None) -> Iterator[dict[str, Any]]:
    """A stage of tokenizer.json may be one step, or a sequence of them."""
    if stage:
        yield stage
        for step in stage.get("normalizers") or stage.get("pretokenizers") or []:
            yield from _steps(step)
