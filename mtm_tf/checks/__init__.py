"""A source and its translation go in, and what the translation lost or gained comes out."""
