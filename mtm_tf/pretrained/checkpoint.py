"""The files of a model that transformers wrote. Weights are fetched only once they are needed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtm_tf.errors import MtmError
from mtm_tf.files import checksum, fingerprint, read_json
from mtm_tf.pretrained.hub import HUB, at_commit, download
from mtm_tf.pretrained.weight_files import FORMATS, PICKLED, can_read_pickles, read_weights
from mtm_tf.storage.tensors import Weights

_SMALL_FILES = (
    "config.json",
    "tokenizer*.json",
    "added_tokens.json",
    "vocab.*",
    "target_vocab.json",
    "merges.txt",
    "*.spm",
    "spm.model",
    "s*piece*.model",
)


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    config: dict[str, Any]

    @classmethod
    def find(cls, location: str | Path) -> Checkpoint | None:
        """Opens `hf://ID` or a folder. Gives `None` if transformers did not write it."""
        name = str(location)
        folder = download(name, _SMALL_FILES) if name.startswith(HUB) else Path(location)
        if (folder / "run.json").is_file():
            folder /= "model"
        config = read_json(folder / "config.json") if (folder / "config.json").is_file() else {}
        is_theirs = isinstance(config, dict) and "model_type" in config
        return cls(name, folder, config) if is_theirs else None

    @property
    def lasting_location(self) -> str:
        """One that names these same files later, and from any folder."""
        is_remote = self.name.startswith(HUB)
        return at_commit(self.name, self.folder) if is_remote else str(self.folder.resolve())

    def labels(self) -> list[str]:
        """A classifier's label names, as transformers reads them. A regression has none."""
        names = self.config.get("id2label") or {}
        count = len(names) or self.config.get("num_labels", 2)
        return [names.get(str(i), f"LABEL_{i}") for i in range(count) if count > 1]

    def optional_json(self, name: str) -> dict[str, Any]:
        return read_json(self.folder / name) if (self.folder / name).exists() else {}

    def required(self, name: str) -> Path:
        if not (self.folder / name).exists():
            raise MtmError(f"{self.name} lacks its {name}.")
        return self.folder / name

    def small_files(self) -> list[Path]:
        return sorted({path for pattern in _SMALL_FILES for path in self.folder.glob(pattern)})

    def weight_files(self) -> list[Path]:
        """Those of the first format that it has."""
        for pattern in FORMATS:
            if pattern == PICKLED and not can_read_pickles():
                break
            is_here = (self.folder / pattern.replace("*", "")).exists()
            if self.name.startswith(HUB) and not is_here:
                download(self.lasting_location, (pattern,))
            if files := sorted(self.folder.glob(pattern)):
                return files
        lacks = f"{self.name} has neither model.safetensors nor tf_model.h5"
        if can_read_pickles():
            raise MtmError(f"{lacks} nor pytorch_model.bin.")
        raise MtmError(
            f"{lacks}. To read a pytorch_model.bin, install mtm_tf with its torch extra: "
            "pip install 'mtm_tf[torch]'."
        )

    def fingerprint(self) -> str:
        weights = self.weight_files()
        # Stored answers are filed under a fingerprint that covers this file too.
        unused = [path for path in self.folder.glob("tf_model.h5") if path not in weights]
        return fingerprint(list(map(checksum, self.small_files() + weights + unused)))

    def weights(self) -> Weights:
        """float32 weights, named and laid out as PyTorch has them, without a leading `model.`."""
        return {
            name.removeprefix("model."): value
            for file in self.weight_files()
            for name, value in read_weights(file).items()
        }
