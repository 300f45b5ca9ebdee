"""Checkpoints from Hugging Face, read as models of ours."""

from pathlib import Path

from mtm_tf.errors import MtmError
from mtm_tf.languages import Languages
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.pretrained.m2m import open_m2m
from mtm_tf.pretrained.marian import open_marian
from mtm_tf.pretrained.t5 import open_t5
from mtm_tf.storage.adapter import AdapterFolder
from mtm_tf.storage.folder import ADAPTER_FORMAT, ModelFolder, find_model
from mtm_tf.storage.keras_file import KerasFile, is_keras_file
from mtm_tf.storage.source import ModelSource

_FAMILIES = {"marian": open_marian, "m2m_100": open_m2m, "t5": open_t5, "mt5": open_t5}


def open_model(
    location: str | Path, source_lang: str | None = None, target_lang: str | None = None
) -> ModelSource:
    """Opens `hf://ID`, a folder that transformers wrote, or any stored model or run of ours."""
    checkpoint = Checkpoint.find(location)
    if checkpoint is None:
        own = _open_own(location)
        source, target = own.card.languages
        if not own.card.languages.serves(Languages(source_lang or source, target_lang or target)):
            raise MtmError(f"{location} translates only from {source} to {target}.")
        return own
    family = checkpoint.config["model_type"]
    if family not in _FAMILIES:
        raise MtmError(
            f"{location} is a {family} model. Translators must be one of {', '.join(_FAMILIES)}."
        )
    try:
        return _FAMILIES[family](checkpoint, source_lang, target_lang)
    except KeyError as error:
        raise MtmError(f"{location} lacks {error}, which a {family} model needs.") from None


def _open_own(location: str | Path) -> ModelSource:
    if is_keras_file(location):
        return KerasFile.open(location)
    path, version = find_model(location)
    return (
        AdapterFolder.open(path, open_model)
        if version == ADAPTER_FORMAT
        else ModelFolder.open(path)
    )
