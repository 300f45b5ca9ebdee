"""What a tag pair, a placeholder or an emoji costs: one is put into each of 300 NTREX sentences.

python benchmarks/spans.py --data=DATA
"""

import random
from argparse import ArgumentParser
from pathlib import Path

import mtm_tf
from mtm_tf.formats.lines import read_lines, tidy

# How a word is marked, by what must come through.
KINDS = {
    ("<b>", "</b>"): "<b>{}</b>",
    ("{{user.name}}",): "{} {{{{user.name}}}}",
    ("😀",): "{} 😀",
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="hf://google/flan-t5-small")
    arguments = parser.parse_args()
    files = "newstest2019-ref.deu.txt.gz", "newstest2019-src.eng.txt.gz"
    german, english = (list(read_lines(arguments.data / "de_en/ntrex" / name)) for name in files)
    rng = random.Random(0)
    # The stand-in was chosen on lines after these.
    rows = rng.sample([row for row in range(1500) if len(german[row].split()) > 3], 300)
    spans, marked = [list(KINDS)[row % len(KINDS)] for row in range(len(rows))], []
    for row, kind in zip(rows, spans, strict=True):
        words = tidy(german[row]).split()
        place = rng.randrange(1, len(words) - 1)
        words[place] = KINDS[kind].format(words[place])
        marked.append(" ".join(words))

    translator = mtm_tf.Translator.load(arguments.model, source_lang="de")
    results = list(translator.checked(marked))
    rests, survived = [], 0
    for result, kind in zip(results, spans, strict=True):
        text = result.candidates[0].text
        survived += all(text.count(span) == 1 for span in kind)
        for span in kind:
            text = text.replace(span, "")
        rests.append(tidy(text))
    by_rule = sum(bool(result.problems.words_of("placed_by_rule")) for result in results)
    print(f"Of {len(rows)}, {survived} survive, and {by_rule} are flagged as placed by rule.")
    systems = {"plain": translator.translate([german[row] for row in rows]), "marked": rests}
    for name, scores in mtm_tf.evaluate(systems, [english[row] for row in rows]).items():
        print(name, scores["chrf"])


if __name__ == "__main__":
    main()
