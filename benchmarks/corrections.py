"""Fine-tunes a model on fifty corrected sentences with the defaults, and scores it on other text.

python benchmarks/corrections.py --model=MODEL --source_lang=eu --target_lang=es \
    --corrections=dev.tsv --test=test.tsv
"""

import random
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import mtm_tf
from mtm_tf.cli.options import add_languages
from mtm_tf.files import read_json
from mtm_tf.formats.pairs import read_pairs, write_pairs
from mtm_tf.languages import Languages

CORRECTIONS = 50


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    add_languages(parser)
    parser.add_argument("--corrections", required=True, help="pairs to draw the fifty from")
    parser.add_argument("--test", help="default: the pairs that were not drawn")
    parser.add_argument("--seeds", type=int, default=3)
    arguments, train_flags = parser.parse_known_args()
    languages = Languages(arguments.source_lang, arguments.target_lang)
    pairs = list(read_pairs(arguments.corrections, languages))
    start = mtm_tf.Translator.load(arguments.model, *languages)
    before: dict[str, str] = {}
    for seed in range(arguments.seeds):
        shuffled = random.Random(seed).sample(pairs, len(pairs))
        test = read_pairs(arguments.test, languages) if arguments.test else shuffled[CORRECTIONS:]
        sources, references = zip(*test, strict=True)
        new = [source for source in sources if source not in before]
        before |= dict(zip(new, start.translate(new), strict=True))
        with TemporaryDirectory() as folder:
            write_pairs(fifty := Path(folder, "fifty.tsv"), shuffled[:CORRECTIONS], languages)
            flags = [f"--init={arguments.model}", f"--train={fifty}", f"--out={folder}/run"]
            flags += [f"--source_lang={languages.source}", f"--target_lang={languages.target}"]
            started = time.monotonic()
            command = [Path(sys.executable).with_name("mtm"), "train", *flags, *train_flags]
            subprocess.run(command, check=True, capture_output=True)
            seconds = time.monotonic() - started
            steps = read_json(Path(folder, "run/summary.json"))["chosen"]["steps"]
            after = mtm_tf.Translator.load(f"{folder}/run").translate(sources)
        systems = {"before": [before[source] for source in sources], "after": after}
        old, own = mtm_tf.evaluate(systems, references).values()
        changes = (f"{name} {old[name]} to {own[name]} {own[name].significance}" for name in own)
        print(f"Draw {seed}: {seconds:.0f} s, steps {steps},", ", ".join(changes), flush=True)


if __name__ == "__main__":
    main()
