"""Low-rank adapters (Hu et al. 2022) as named arrays.

An adapter holds two factors for some of a model's kernels, and any small weight that replaces the
model's own.
"""

from collections.abc import Mapping

import numpy as np

# Keras's names.
FACTOR_A, FACTOR_B = "lora_kernel_a", "lora_kernel_b"


def is_factor(name: str) -> bool:
    return name.endswith((FACTOR_A, FACTOR_B))


def rank_of(adapter: Mapping[str, np.ndarray]) -> int:
    """0 for an adapter that changes no kernel."""
    return next((len(value) for name, value in adapter.items() if name.endswith(FACTOR_B)), 0)


def merged(
    base: Mapping[str, np.ndarray], adapter: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """The weights of a plain model that computes what the base does with the adapter."""
    weights = {**base, **{name: value for name, value in adapter.items() if not is_factor(name)}}
    for name, first in adapter.items():
        if name.endswith(FACTOR_A):
            layer = name.removesuffix(FACTOR_A)
            weights[f"{layer}kernel"] = base[f"{layer}kernel"] + first @ adapter[layer + FACTOR_B]
    return weights
