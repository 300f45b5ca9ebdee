"""The `mtm` command. A verb's module has `add_arguments` and `run`, and imports TensorFlow late."""
