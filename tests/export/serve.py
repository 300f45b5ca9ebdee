"""Run as a script: loads exports as TF Serving does, without mtm_tf, and answers requests."""

import json
import sys

sys.modules["mtm_tf"] = sys.modules["keras_hub"] = None

import tensorflow as tf  # noqa: E402
import tensorflow_text  # noqa: E402, F401


def through_a_session(folder, requests):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        loaded = tf.compat.v1.saved_model.load(session, ["serve"], folder)
        signature = loaded.signature_def["serving_default"]
        outputs = {name: output.name for name, output in signature.outputs.items()}
        return [session.run(outputs, {signature.inputs["text"].name: texts}) for texts in requests]


def plain(value):
    return value.decode() if isinstance(value, bytes) else value.tolist()


folders, requests = json.load(sys.stdin)
print(json.dumps([through_a_session(folder, requests) for folder in folders], default=plain))
