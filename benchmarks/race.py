"""Each contender runs in a process of its own, in its own environment."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any


def measure(python: str, contender: str, job: dict[str, Any]) -> dict[str, Any]:
    script = Path(__file__).with_name("contenders") / f"{contender}.py"
    done = subprocess.run([python, script], input=json.dumps(job), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)
