"""Typed settings, and how files and `--set` change them."""
