"""Resampling the texts of a test set."""

from collections.abc import Sequence

import numpy as np

RESAMPLES = 1000


def resampled_counts(texts: int) -> np.ndarray:
    """How often to count each text: once in the first row, then as each resample drew it."""
    drawn = np.random.default_rng(0).multinomial(texts, np.full(texts, 1 / texts), RESAMPLES)
    return np.vstack([np.ones(texts), drawn])


def margin(resampled: Sequence[float]) -> float:
    """Half the width of the 95% interval."""
    low, high = np.percentile(resampled, [2.5, 97.5])
    return float(high - low) / 2


def ratio(lines: Sequence[Sequence[float]]) -> tuple[float, float]:
    """The sum of the lines' first numbers over that of their second, and its margin."""
    amounts, totals = (resampled_counts(len(lines)) @ np.array(lines)).T
    value, *spread = amounts / totals
    return float(value), margin(spread)
