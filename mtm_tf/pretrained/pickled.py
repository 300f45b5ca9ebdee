"""pytorch_model.bin. A pickle can run code, so only PyTorch's restricted reader may open one."""

from pathlib import Path

import numpy as np


def read_pickled(path: Path) -> dict[str, np.ndarray]:
    import torch

    tensors = torch.load(path, map_location="cpu", weights_only=True)
    return {name: tensor.detach().float().numpy() for name, tensor in tensors.items()}
