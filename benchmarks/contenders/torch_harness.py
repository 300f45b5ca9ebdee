"""What the PyTorch contenders share: padding, and an update with clipping and fused Adam."""

from collections.abc import Callable
from typing import Any

import torch
from harness import time_training

# Our ids have no padding token. With byte fallback the unknown token never occurs, so it serves.
PAD, START, END = 0, 1, 2
torch.manual_seed(1)


def pad(rows: list[list[int]]) -> torch.Tensor:
    tensors = [torch.tensor(row) for row in rows]
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=PAD)


def time_model(
    job: dict[str, Any],
    tool: str,
    model: torch.nn.Module,
    collate: Callable,
    loss_of: Callable,
    search: Callable | None = None,
) -> None:
    torch.set_num_threads(job["threads"])
    training = job["config"]["training"]
    weights = [weight for weight in model.train().parameters() if weight.requires_grad]
    optimizer = torch.optim.Adam(weights, betas=(0.9, 0.98), fused=True)

    def update(batch: Any, rate: float) -> float:
        optimizer.param_groups[0]["lr"] = rate
        with torch.autocast("cpu", enabled=training["precision"] == "mixed_bfloat16"):
            loss = loss_of(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, training["clip_norm"], foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        return loss.item()

    @torch.no_grad()
    def translate(batch: Any) -> list[list[int]]:
        model.eval()
        rows = search(batch).tolist()
        model.train()
        return [row[: [*row, END].index(END)] for row in rows]

    count = sum(weight.numel() for weight in weights)
    time_training(job, tool, count, collate, update, search and translate)


def longest_output(source: torch.Tensor) -> int:
    return 2 * source.shape[1] + 10
