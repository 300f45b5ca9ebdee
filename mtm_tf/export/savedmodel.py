"""A SavedModel with text in and text out."""

from pathlib import Path
from typing import Any

import tensorflow as tf

from mtm_tf.files import atomic, require_unused
from mtm_tf.translator import Translator


def export_savedmodel(translator: Translator, out: str | Path, **search: Any) -> None:
    """Writes `translator`, with its tokenizer and search, to the new folder `out`.

    `serving_default` takes `text`, strings of shape `[batch]`, and gives `translation`.
    """
    require_unused(Path(out))
    config = translator.card.search.replace(**{**search, "n_best": 1})

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, name="text")], autograph=False)
    def serve(text: tf.Tensor) -> dict[str, tf.Tensor]:
        translations, _ = translator.translate_tensor(text, tf.constant([config.seed, 0]), config)
        return {"translation": translations[:, 0]}

    module = tf.Module()
    module.model_weights = [weight.value for weight in translator.model.weights]
    module.subwords = translator.subwords
    with atomic(Path(out)) as draft:
        tf.saved_model.save(module, str(draft), signatures=serve)
