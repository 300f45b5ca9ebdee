"""The tokens a second that large matrix products alone would allow, at six operations a weight."""

import tensorflow as tf
from harness import read_job, serve, timed

SIZE, PRODUCTS = 2048, 20
job = read_job()
matrix = tf.cast(tf.random.normal([SIZE, SIZE]), job["precision"].removeprefix("mixed_"))


def multiply(_: int) -> list:
    tf.matmul(matrix, matrix)
    return []


multiply(0)
tokens = PRODUCTS * 2 * SIZE**3 // (6 * job["weights"])
serve("matrix peak", lambda _: timed(multiply, range(PRODUCTS), tokens))
