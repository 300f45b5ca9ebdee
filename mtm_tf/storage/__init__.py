"""The stored forms of a translator. Opening one needs no TensorFlow and runs no code from it."""
