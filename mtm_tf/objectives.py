"""Policy-gradient objectives. Each turns K candidates' rewards into weights `w`, and training
descends `-sum(w * log p(y|x))`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Samples(NamedTuple):
    """A row for each source, and a column for each of its K candidates."""

    rewards: np.ndarray
    log_probs: np.ndarray
    is_first: np.ndarray  # false for a repeat of an earlier candidate


def reinforce(samples: Samples) -> np.ndarray:
    """Williams (1992). The paper takes K = 1."""
    return samples.rewards / samples.rewards.shape[1]


def mo_reinforce(samples: Samples) -> np.ndarray:
    """Algorithm 1 of Tebbifakhr et al. (2019): learn from the best rewarded candidate alone."""
    rewards = samples.rewards
    is_best = np.arange(rewards.shape[1]) == rewards.argmax(axis=1, keepdims=True)
    return rewards * is_best


def rloo(samples: Samples) -> np.ndarray:
    """REINFORCE with the other candidates' mean reward as each one's baseline."""
    rewards, k = samples.rewards, samples.rewards.shape[1]
    others = (rewards.sum(axis=1, keepdims=True) - rewards) / (k - 1)
    return (rewards - others) / k


def mrt(samples: Samples, alpha: float) -> np.ndarray:
    """Minimum risk training (Shen et al. 2016): the expected reward among the candidates."""
    rewards, log_probs, is_first = samples
    q = is_first * np.exp(alpha * (log_probs - log_probs.max(axis=1, keepdims=True)))
    q /= q.sum(axis=1, keepdims=True)
    return alpha * q * (rewards - np.sum(q * rewards, axis=1, keepdims=True))


def kl_anchor(samples: Samples, starting_log_probs: np.ndarray) -> np.ndarray:
    """Weights that descend the KL divergence from the starting model, without bias."""
    closeness = samples._replace(rewards=starting_log_probs - samples.log_probs)
    return rloo(closeness) if samples.rewards.shape[1] > 1 else reinforce(closeness)


def objective(name: str, alpha: float) -> Callable[[Samples], np.ndarray]:
    return {
        "reinforce": reinforce,
        "mo_reinforce": mo_reinforce,
        "rloo": rloo,
        "mrt": lambda samples: mrt(samples, alpha),
    }[name]
