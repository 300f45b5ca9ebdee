"""Records from TensorFlow Datasets."""

from collections.abc import Iterator
from typing import Any

from mtm_tf.errors import MtmError
from mtm_tf.startup import load_tensorflow


def read_tfds(location: str) -> Iterator[dict[str, Any]]:
    """Reads `tfds://NAME[/CONFIG][#SPLIT]`. The split is `train` unless named."""
    load_tensorflow()
    import tensorflow_datasets as tfds

    name, _, split = location.removeprefix("tfds://").partition("#")
    try:
        dataset = tfds.load(name, split=split or "train")
    except (ValueError, tfds.download.DownloadError) as error:
        raise MtmError(f"Cannot load {location}: {str(error).splitlines()[0]}") from None
    return dataset.as_numpy_iterator()
