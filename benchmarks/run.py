"""Times mtm_tf beside its peers, and prints the table of docs/results.md.

python benchmarks/run.py --peers=PEER_ENV/bin/python --data_dir=DATA
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import convergence
import growth
import policy
import rewards
import training
import translation
from race import COLUMNS, Setup

from mtm_tf.evaluation.tables import Table
from mtm_tf.messages import say

_MODULES = training, convergence, translation, policy, rewards, growth
PATHS = {module.__name__: module for module in _MODULES}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="the Python of the peers' environment")
    parser.add_argument("--data_dir", required=True, type=Path)
    parser.add_argument(
        "--classifier", default="hf://distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    )
    parser.add_argument("--only", nargs="+", choices=PATHS, default=list(PATHS))
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    rows = []
    for name in arguments.only:
        with TemporaryDirectory() as work:
            setup = Setup(
                arguments.peers,
                arguments.data_dir,
                arguments.classifier,
                Path(work),
                arguments.repeats,
            )
            for row in PATHS[name].measure(setup):
                say(" | ".join(row))
                rows.append(row)
    print(Table("", COLUMNS, rows))


if __name__ == "__main__":
    main()
