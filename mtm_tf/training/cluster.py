"""This process's place among several workers, read from `TF_CONFIG` without TensorFlow."""

import json
import os
from typing import NamedTuple

from mtm_tf.errors import MtmError


class Worker(NamedTuple):
    rank: int = 0
    workers: int = 1

    @property
    def name(self) -> str:
        return f"worker{self.rank}"

    @property
    def is_chief(self) -> bool:
        """Only the chief writes checkpoints, logs and models."""
        return self.rank == 0

    @property
    def has_peers(self) -> bool:
        return self.workers > 1


def this_worker() -> Worker:
    try:
        config = json.loads(os.environ.get("TF_CONFIG") or "{}")
        if not config:
            return Worker()
        cluster, task = config["cluster"], config["task"]
        # In the order of their replicas.
        tasks = [
            (kind, i) for kind in ("chief", "worker") for i in range(len(cluster.get(kind, [])))
        ]
        return Worker(tasks.index((task["type"], int(task["index"]))), len(tasks))
    except ValueError, KeyError, TypeError, AttributeError:
        raise MtmError(
            "TF_CONFIG must be JSON with a cluster, and the type and index of one of its tasks."
        ) from None


def require_one_machine() -> None:
    if this_worker().has_peers:
        raise MtmError("This command uses the devices of one machine only. Unset TF_CONFIG.")
