"""Policy-gradient objectives. Each turns K candidates' rewards into weights `w`, and training
descends `-sum(w * log p(y|x))`.

Yours can be any function like these. Give it to `PolicyTrainer`, or name it to `mtm adapt` as
`--objective=module:function`.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from mtm_tf.errors import MtmError
from mtm_tf.plugins import import_function

__all__ = ["Samples", "mo_reinforce", "mrt", "reinforce", "rloo"]


class Samples(NamedTuple):
    """What an objective is given: a row for each source, and a column for each of K candidates.

    Example:
        def above_the_median(samples: Samples):
            return samples.rewards > np.median(samples.rewards, axis=1, keepdims=True)

    Args:
        rewards: What the reward gave each candidate.
        log_probs: The log-probability of drawing it.
        is_first: False for a repeat of an earlier candidate.
    """

    rewards: np.ndarray
    log_probs: np.ndarray
    is_first: np.ndarray


type Objective = Callable[[Samples], np.ndarray]


def reinforce(samples: Samples) -> np.ndarray:
    """Williams (1992): each candidate by its reward. The paper takes K = 1.

    Example:
        PolicyTrainer(translator, reward, objective=reinforce, samples=1)

    Args:
        samples: The candidates' rewards.
    """
    return samples.rewards / samples.rewards.shape[1]


def mo_reinforce(samples: Samples) -> np.ndarray:
    """Algorithm 1 of Tebbifakhr et al. (2019): learn from the best rewarded candidate alone.

    Example:
        PolicyTrainer(translator, reward, objective=mo_reinforce, samples=5)

    Args:
        samples: The candidates' rewards.
    """
    rewards = samples.rewards
    is_best = np.arange(rewards.shape[1]) == rewards.argmax(axis=1, keepdims=True)
    return rewards * is_best


def rloo(samples: Samples) -> np.ndarray:
    """REINFORCE with the other candidates' mean reward as each one's baseline.

    Example:
        PolicyTrainer(translator, reward, objective=rloo, samples=4)

    Args:
        samples: The rewards of two or more candidates a source.
    """
    rewards, k = samples.rewards, _compared("rloo", samples)
    others = (rewards.sum(axis=1, keepdims=True) - rewards) / (k - 1)
    return (rewards - others) / k


def mrt(samples: Samples, alpha: float = 0.005) -> np.ndarray:
    """Minimum risk training (Shen et al. 2016): the expected reward among the candidates.

    Example:
        PolicyTrainer(translator, reward, objective=functools.partial(mrt, alpha=0.01))

    Args:
        samples: The rewards and log-probabilities of two or more candidates a source.
        alpha: How sharply the candidates' probabilities differ.
    """
    _compared("mrt", samples)
    rewards, log_probs, is_first = samples
    q = is_first * np.exp(alpha * (log_probs - log_probs.max(axis=1, keepdims=True)))
    q /= q.sum(axis=1, keepdims=True)
    return alpha * q * (rewards - np.sum(q * rewards, axis=1, keepdims=True))


BUILT_IN: dict[str, Objective] = {
    function.__name__: function for function in (reinforce, mo_reinforce, rloo, mrt)
}


def named(name: str, alpha: float | None = None) -> Objective:
    """One of ours, or `module:function`. `alpha` is for `mrt`."""
    if ":" in name:
        return import_function(name)
    if name not in BUILT_IN:
        raise MtmError(f"'{name}' is not module:function or one of {', '.join(BUILT_IN)}.")
    return partial(mrt, alpha=alpha) if name == "mrt" and alpha else BUILT_IN[name]


def require_enough_samples(objective: Objective, k: int) -> None:
    """Asks one of ours about K candidates, so that too few are found before a call is paid for."""
    if getattr(objective, "func", objective) in BUILT_IN.values():
        objective(Samples(np.zeros((1, k)), np.zeros((1, k)), np.ones((1, k), bool)))


def _compared(name: str, samples: Samples) -> int:
    if (k := samples.rewards.shape[1]) < 2:
        raise MtmError(f"{name} compares candidates, so it needs 2 samples or more.")
    return k
