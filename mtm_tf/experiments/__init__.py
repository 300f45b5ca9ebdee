"""The papers' experiments: `python -m mtm_tf.experiments.run --list`."""
