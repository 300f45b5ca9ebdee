"""This process's place among several workers, read from `TF_CONFIG` without TensorFlow."""

import json
import os
from typing import NamedTuple

from mtm_tf.errors import MtmError


class Worker(NamedTuple):
    name: str = "worker0"
    is_chief: bool = True  # only the chief writes checkpoints, logs and models
    has_peers: bool = False


def this_worker() -> Worker:
    try:
        config = json.loads(os.environ.get("TF_CONFIG") or "{}")
        if not config:
            return Worker()
        cluster, kind, index = config["cluster"], config["task"]["type"], config["task"]["index"]
    except (ValueError, KeyError, TypeError):
        raise MtmError(
            "TF_CONFIG must be JSON with a cluster, a task type and a task index."
        ) from None
    chief = "chief" if "chief" in cluster else "worker"
    return Worker(f"{kind}{index}", (kind, int(index)) == (chief, 0), has_peers=True)


def require_one_machine() -> None:
    if this_worker().has_peers:
        raise MtmError("This command uses the devices of one machine only. Unset TF_CONFIG.")
