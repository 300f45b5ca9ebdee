"""Marian and T5 checkpoints from Hugging Face, read as models of ours."""

from pathlib import Path

from mtm_tf.errors import MtmError
from mtm_tf.languages import Languages
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.pretrained.marian import open_marian
from mtm_tf.pretrained.t5 import open_t5
from mtm_tf.storage.folder import ModelFolder
from mtm_tf.storage.keras_file import KerasFile, is_keras_file
from mtm_tf.storage.source import ModelSource

_FAMILIES = {"marian": open_marian, "t5": open_t5}


def open_model(
    location: str | Path, source_lang: str | None = None, target_lang: str | None = None
) -> ModelSource:
    """Opens `hf://ID`, a folder that transformers wrote, or any stored model or run of ours."""
    checkpoint = Checkpoint.find(location)
    if checkpoint is None:
        own = KerasFile.open(location) if is_keras_file(location) else ModelFolder.open(location)
        source, target = own.card.languages
        if not own.card.languages.serves(Languages(source_lang or source, target_lang or target)):
            raise MtmError(f"{location} translates only from {source} to {target}.")
        return own
    family = checkpoint.config["model_type"]
    if family not in _FAMILIES:
        raise MtmError(f"{location} is a {family} model. Translators must be Marian or T5.")
    try:
        return _FAMILIES[family](checkpoint, source_lang, target_lang)
    except KeyError as error:
        raise MtmError(f"{location} lacks {error}, which a {family} model needs.") from None
