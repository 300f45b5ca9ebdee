"""Translating news through Python, the command line and the SavedModel.

T5-small stands in for OPUS-MT, whose layers and width it has. The texts are single sentences that
the vocabulary can spell, and numbers are not checked, so that every tool does the same search.
"""

import subprocess
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import sacrebleu
import sentencepiece
import tensorflow as tf
from race import Command, Contender, Setup, dealt, race, rows

from mtm_tf import Translator, export_savedmodel
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.writing import write_lines

MODELS = {
    "Flan-T5-small": ("google/flan-t5-small", "de", "en", "Translate German to English: "),
    "T5-small": ("google-t5/t5-small", "en", "de", "Translate English to German: "),
}
NEWS = {"de": "newstest2019-ref.deu.txt.gz", "en": "newstest2019-src.eng.txt.gz"}
OLDER_NEWS = {"de": "de_en/wmt_news/*.deu.gz", "en": "de_en/wmt_news/*.eng.gz"}
# The beam and the number of texts.
CASES = {"greedy": (1, 160), "beam 4": (4, 48), "one at a time": (1, 5)}
SHORTLIST = 8000


def measure(setup: Setup) -> Iterator[list[str]]:
    for name, (model, source, target, prompt) in MODELS.items():
        translator, work = Translator.load(f"hf://{model}", source, target), setup.work / name
        for beam in 1, 4:
            export_savedmodel(translator, work / f"beam{beam}", beam=beam, keep_numbers=False)
        converter = "-m", "ctranslate2.converters.transformers", "--model", model, "--output_dir"
        subprocess.run([setup.peers, *converter, work / "theirs"], check=True, capture_output=True)
        _write_shortlist(translator, setup, work / "theirs/vmap.txt")
        pairs = _plain_pairs(translator, setup)
        hands = {case: dealt(pairs, count, setup.repeats) for case, (_, count) in CASES.items()}
        rounds = [
            {case: _case(case, hands[case][index], translator, model, work) for case in CASES}
            for index in range(setup.repeats)
        ]
        job = {
            "model": model,
            "languages": [source, target],
            "prompt": prompt,
            "work": str(work),
            "beams": [1, 4],
            "warm_up": [pairs[0][0]],
        }
        matches = _matches(job, setup)
        race(list({id(each): each for pair in matches for each in pair}.values()), rounds)
        references = {case: [pair[1] for hand in hands[case] for pair in hand] for case in CASES}
        check = partial(_agreement, {len(each): each for each in references.values()})
        for pair in matches:
            yield from rows(name, "sentences/s", *pair, check)


def _matches(job: dict[str, Any], setup: Setup) -> list[tuple[Contender, Contender]]:
    bulk, greedy = ("greedy", "beam 4"), ("greedy",)

    def ctranslate2(kind: str, **more: Any) -> Contender:
        own = {**job, "type": kind, **more}
        return Contender("translate_ctranslate2", own, setup.peers, kind, cases=bulk)

    python = Contender("translate_mtm_tf", {**job, "engine": "tensorflow"})
    transformers = Contender("translate_transformers", job, setup.peers)
    int8_job = {**job, "engine": "ctranslate2-int8"}
    their_int8, shortlisted = ctranslate2("int8"), ctranslate2("int8", shortlist=True)
    shortlisted.variant, shortlisted.cases = "int8 with a shortlist", greedy
    return [
        (python, transformers),
        (Contender("translate_savedmodel", job, variant="SavedModel"), transformers),
        (
            Command("mtm_command", job, variant="whole command", cases=greedy),
            Command("translate_transformers", {**job, "warm_up": []}, setup.peers, cases=greedy),
        ),
        (python, ctranslate2("float32")),
        (Contender("translate_mtm_tf", int8_job, variant="int8", cases=bulk), their_int8),
        (shortlisted, their_int8),
    ]


def _case(name: str, pairs: list, translator: Translator, model: str, work: Path) -> dict[str, Any]:
    (beam, _), texts = CASES[name], [text for text, _ in pairs]
    source = work / f"{abs(hash(tuple(texts)))}.txt"
    write_lines(source, texts)
    flags = {
        "model": f"hf://{model}",
        "source_lang": translator.card.source_lang,
        "target_lang": translator.card.target_lang,
        "beam": beam,
        "input": source,
        "output": work / "output.txt",
    }
    return {
        "beam": beam,
        "calls": [[text] for text in texts] if name == "one at a time" else [texts],
        "arguments": ["translate", "--no-keep_numbers", *(f"--{k}={v}" for k, v in flags.items())],
        "amount": len(texts),
        "output": str(flags["output"]),
    }


def _agreement(
    references_by_count: dict[int, list[str]], ours: list[str], theirs: list[str]
) -> str:
    references = [references_by_count[len(ours)]]
    own, their = (sacrebleu.corpus_chrf(each, references).score for each in (ours, theirs))
    same = sum(map(str.__eq__, ours, theirs, strict=True))
    return f"{same} of {len(ours)} same; chrF {own:.1f} / {their:.1f}"


def _write_shortlist(translator: Translator, setup: Setup, path: Path) -> None:
    """CTranslate2's vocabulary map: the commonest subwords of older news, and the source's own."""
    splitter = sentencepiece.SentencePieceProcessor(
        model_proto=translator.subwords.vocabulary.splitter
    )
    files = setup.data.glob(OLDER_NEWS[translator.card.target_lang])
    lines = [line for file in files for line in read_lines(file)]
    counts = Counter(piece for line in splitter.encode(lines, out_type=str) for piece in line)
    common = " ".join(piece for piece, _ in counts.most_common(SHORTLIST))
    pieces = splitter.id_to_piece(list(range(len(splitter))))
    write_lines(path, [f"\t{common}", *(f"{piece}\t{piece}" for piece in pieces)])


def _plain_pairs(translator: Translator, setup: Setup) -> list[tuple[str, str]]:
    sources, targets = (
        list(read_lines(setup.data / "de_en/ntrex" / NEWS[language]))
        for language in translator.card.languages
    )
    _, layout = translator.graph.prepare(tf.constant(sources), translator.card.search)
    is_plain = [sum(map(bool, pieces)) == 1 for pieces in layout.pieces.to_list()]
    return [pair for *pair, plain in zip(sources, targets, is_plain, strict=True) if plain]
