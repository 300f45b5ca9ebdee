"""A translator in Keras's own file. Its config holds the card and the vocabulary."""

import base64
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from mtm_tf.errors import MtmError
from mtm_tf.files import checksum, fingerprint
from mtm_tf.formats.archives import open_zip
from mtm_tf.startup import load_tensorflow
from mtm_tf.storage.card import ModelCard
from mtm_tf.storage.source import ModelSource
from mtm_tf.storage.tensors import Weights
from mtm_tf.text.vocabulary import Vocabulary


def is_keras_file(location: str | Path) -> bool:
    return str(location).endswith(".keras") and not Path(location).is_dir()


def as_config(card: ModelCard, vocabulary: Vocabulary) -> dict[str, Any]:
    files = {name: base64.b64encode(data).decode() for name, data in vocabulary.files().items()}
    return {"card": card.model_dump(mode="json"), "vocabulary": files}


def from_config(config: Mapping[str, Any], origin: str) -> tuple[ModelCard, Vocabulary]:
    files = {name: base64.b64decode(text) for name, text in config["vocabulary"].items()}
    return ModelCard.checked(config["card"], origin), Vocabulary.from_files(files, origin)


@dataclass(frozen=True)
class KerasFile(ModelSource):
    stored_vocabulary: Vocabulary

    @classmethod
    def open(cls, location: str | Path) -> Self:
        """Opens a saved `Translator`, or the one in a saved `PolicyTrainer`."""
        try:
            with open_zip(Path(location), location) as archive:
                config = json.loads(archive.read("config.json"))["config"]
            config = config["translator"]["config"] if "translator" in config else config
            return cls(str(location), *from_config(config, str(location)))
        except zipfile.BadZipFile, KeyError, TypeError, ValueError:
            raise MtmError(f"{location} is damaged, or holds no translator.") from None

    def weights(self) -> Weights:
        load_tensorflow()
        import keras

        return keras.saving.load_model(self.name, compile=False).model.get_named_weights()

    def vocabulary(self) -> Vocabulary:
        return self.stored_vocabulary

    def fingerprint(self) -> str:
        return fingerprint(checksum(Path(self.name)))
