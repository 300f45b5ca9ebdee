"""An `mtm` command. A case has its `arguments`, the `amount` of work, and any `output` file."""

from pathlib import Path
from typing import Any

from harness import Result, read_job, serve, timed

from mtm_tf.cli.main import main


def measure(case: dict[str, Any]) -> Result:
    result = timed(lambda arguments: main(arguments) or [], [case["arguments"]], case["amount"])
    if "output" in case:
        result["outputs"] = Path(case["output"]).read_text(encoding="utf-8").splitlines()
    return result


read_job()
serve("mtm_tf", measure)
