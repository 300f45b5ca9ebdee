"""Reading, cleaning, tokenising and batching text."""
