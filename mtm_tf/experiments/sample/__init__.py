"""Synthetic data, so that the experiments run offline in minutes. Its scores are never results."""
