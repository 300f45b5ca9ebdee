"""Translating news through Python and the SavedModel, with two pretrained models.

T5-small stands in for OPUS-MT, whose layers and width it has. The texts are single sentences that
the vocabulary can spell, and numbers are not checked, so that every tool does the same search.
"""

import subprocess
from collections.abc import Iterator

import sacrebleu
import tensorflow as tf
from race import Contender, Setup, race, rows

from mtm_tf import Translator, export_savedmodel
from mtm_tf.data.lines import read_lines

MODELS = {
    "Flan-T5-small": ("google/flan-t5-small", "de", "en", "Translate German to English: "),
    "T5-small": ("google-t5/t5-small", "en", "de", "Translate English to German: "),
}
NEWS = {"de": "newstest2019-ref.deu.txt.gz", "en": "newstest2019-src.eng.txt.gz"}
BULK, SINGLE = 128, 6


def measure(setup: Setup) -> Iterator[list[str]]:
    for name, (model, source, target, prompt) in MODELS.items():
        translator = Translator.load(f"hf://{model}", source, target)
        pairs = _plain_pairs(translator, setup)
        texts, references = zip(*pairs[:BULK], strict=True)
        work = setup.work / name
        for beam in 1, 4:
            export_savedmodel(translator, work / f"beam{beam}", beam=beam, keep_numbers=False)
        converter = "-m", "ctranslate2.converters.transformers", "--model", model, "--output_dir"
        subprocess.run([setup.peers, *converter, work / "theirs"], check=True, capture_output=True)
        job = {
            "model": model,
            "languages": [source, target],
            "prompt": prompt,
            "work": str(work),
            "warm_up": pairs[-1][0],
            # The beam, and the texts of each call.
            "cases": {
                "greedy": (1, [texts]),
                "beam 4": (4, [texts]),
                "one at a time": (1, [[text] for text, _ in pairs[BULK : BULK + SINGLE]]),
            },
        }
        bulk = {**job, "cases": {case: job["cases"][case] for case in ("greedy", "beam 4")}}
        python = Contender("translate_mtm_tf", {**job, "engine": "tensorflow"})
        saved = Contender("translate_savedmodel", job, variant="SavedModel")
        int8 = Contender("translate_mtm_tf", {**bulk, "engine": "ctranslate2-int8"}, variant="int8")
        transformers = Contender("translate_transformers", job, setup.peers)
        exact, rounded = (
            Contender("translate_ctranslate2", {**bulk, "type": kind}, setup.peers, kind)
            for kind in ("float32", "int8")
        )
        race([python, transformers, saved, exact, int8, rounded], setup.repeats)

        def check(ours: list[str], theirs: list[str], references: tuple = references) -> str:
            same = f"{sum(map(str.__eq__, ours, theirs))} of {len(ours)} same"
            if len(ours) != len(references):
                return same
            chrf = (sacrebleu.corpus_chrf(each, [references]).score for each in (ours, theirs))
            return "{}; chrF {:.1f} / {:.1f}".format(same, *chrf)

        for pair in (python, transformers), (saved, transformers), (python, exact), (int8, rounded):
            yield from rows(name, "sentences/s", *pair, check)


def _plain_pairs(translator: Translator, setup: Setup) -> list[tuple[str, str]]:
    sources, targets = (
        list(read_lines(setup.data / "de_en/ntrex" / NEWS[language]))
        for language in translator.card.languages
    )
    _, layout = translator.prepare(tf.constant(sources), translator.card.search)
    is_plain = [sum(map(bool, pieces)) == 1 for pieces in layout.pieces.to_list()]
    return [pair for *pair, plain in zip(sources, targets, is_plain, strict=True) if plain]
