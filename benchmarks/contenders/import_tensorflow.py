"""What no TensorFlow program can avoid."""

import tensorflow  # noqa: F401
from harness import read_job, serve, timed

read_job()
serve("import tensorflow", lambda _: timed(list, [], 1))
