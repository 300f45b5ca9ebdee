"""Our SavedModel, without mtm_tf."""

from collections.abc import Callable

import tensorflow as tf
import tensorflow_text  # noqa: F401
from harness import read_job, time_translation

job = read_job()


def translator(beam: int) -> Callable:
    model = tf.saved_model.load(f"{job['work']}/beam{beam}")

    def translate(texts: list[str]) -> list[str]:
        outputs = model.signatures["serving_default"](text=tf.constant(texts))
        return [text.decode() for text in outputs["translation"].numpy()]

    return translate


time_translation(job, "mtm_tf", translator)
