"""Kills each long command at random moments, and compares its result with an unbroken run's.

It takes several minutes, so `make test` leaves it out: python -m tests.kills
"""

import random
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from mtm_tf.experiments.eu_es_backtranslation.config import Rungs
from mtm_tf.experiments.sample.clinic import write_sample
from mtm_tf.files import checksum

KILLS = 5  # of each command. The first is in the middle of a write.
# Dies with half of the second checkpoint, or part of a backtranslation, on the disk.
DYING = """
import os, sys
drafts = []
def hook(event, arguments):
    if event == "os.rename" and any(n in str(arguments[0]) for n in (".draft.state", ".parts/")):
        drafts.append(arguments[0])
        if len(drafts) == 2:
            os.truncate(drafts[1], os.path.getsize(drafts[1]) // 2)
            os.kill(os.getpid(), 9)
"""
MTM = "from mtm_tf.cli.main import main; main()"
EXPERIMENT = "from mtm_tf.experiments.run import main; main()"
TRAIN = (
    "train --train=general.tsv --source_lang=eu --target_lang=es --scale=tiny --out={out} "
    "--set training.steps=300 training.evaluate_every=30 model.dropout=0.1"
)
STEPS = " ".join(f"rungs.{rung}.training.steps=20" for rung in Rungs.model_fields)
# Each command's program, its arguments, and the files that are its result.
COMMANDS = {
    "train": (MTM, TRAIN, ["model/*", "summary.json"]),
    "experiment": (
        EXPERIMENT,
        f"--out={{out}} --set run.training.evaluate_every=10 run.search.beam=1 {STEPS}",
        ["models/*/model/*", "text/*/*.txt", "text/*/pairs.tsv"],
    ),
    "adapt": (
        MTM,
        "adapt --model=train.whole --classifier=tests.kills:by_length --train=labelled.tsv "
        "--out={out} --set policy.epochs=3 policy.evaluations_per_epoch=2 search.beam=1",
        ["model/*", "summary.json"],
    ),
    "backtranslate": (
        MTM,
        "augment backtranslate --model=train.whole --input=text.eu --output={out}/pairs.tsv "
        "--sample",
        ["pairs.tsv"],
    ),
}


def by_length(texts):
    return [
        {"short": 1 / (1 + len(text) / 9), "long": 1 - 1 / (1 + len(text) / 9)} for text in texts
    ]


def check(name, folder):
    program, arguments, patterns = COMMANDS[name]
    rng, whole, broken = random.Random(name), folder / f"{name}.whole", folder / f"{name}.broken"

    def survives(out, seconds=None, dying=False):
        hook = "sys.addaudithook(hook)" * dying
        source = f"{DYING}\nsys.path.append({str(Path.cwd())!r})\n{hook}\n{program}"
        command = [sys.executable, "-c", source, *arguments.format(out=out.name).split()]
        try:
            done = subprocess.run(command, cwd=folder, timeout=seconds, capture_output=True)
        except subprocess.TimeoutExpired:
            return False
        assert done.returncode == (-signal.SIGKILL if dying else 0), done.stderr.decode()
        return not dying

    def result(out):
        found = {p.relative_to(out): checksum(p) for each in patterns for p in out.glob(each)}
        assert found
        return found

    started = time.monotonic()
    survives(whole)
    duration, kills = time.monotonic() - started, 1
    survives(broken, dying=True)
    while kills < KILLS:
        if survives(broken, rng.uniform(0.1, 0.7) * duration):
            assert result(broken) == result(whole), name
            shutil.rmtree(broken)
        else:
            kills += 1
    survives(broken)
    assert result(broken) == result(whole), name
    print(f"{name}: the same {len(result(whole))} files after {kills} kills", flush=True)


def main():
    with TemporaryDirectory() as name, ThreadPoolExecutor(1) as pool:
        folder = write_sample(Path(name)).parent
        sources = [
            line.split("\t")[0] for line in (folder / "general.tsv").read_text().splitlines()
        ]
        rows = (f"{text}\t{'long' if 'dago' in text else 'short'}" for text in sources[1:121])
        (folder / "labelled.tsv").write_text("\n".join(["text\tlabel", *rows]))
        lines = (f"{start} {text}" for text in sources for start in ("Gaur", "Bihar", "Orain"))
        (folder / "text.eu").write_text("\n".join(lines))
        experiment = pool.submit(check, "experiment", folder)
        for command in "train", "adapt", "backtranslate":
            check(command, folder)
        experiment.result()


if __name__ == "__main__":
    main()
