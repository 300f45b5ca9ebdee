"""Backtranslation (Sennrich et al. 2016): real target sentences with machine-made sources."""

import random
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import tensorflow as tf

from mtm_tf.errors import MtmError
from mtm_tf.files import as_private_as, fingerprint, locked, private_folder, removed_afterwards
from mtm_tf.formats.lines import chunks, read_lines, tidy
from mtm_tf.formats.pairs import read_pairs, require_tsv_name, write_pairs
from mtm_tf.formats.writing import is_stream
from mtm_tf.limits import check_text_length
from mtm_tf.messages import progress
from mtm_tf.pretrained import open_model
from mtm_tf.storage.source import ModelSource
from mtm_tf.text.sentences import normalise, split_sentences
from mtm_tf.translation.engines import TENSORFLOW
from mtm_tf.translation.translator import CHUNK_TEXTS, Translator

# A finished part, its draft, or the lock.
_OWN_FILE = re.compile(r".*[0-9a-f]{12}\.tsv|\.lock")
_CHARACTERS_AT_ONCE = 2_000_000


def backtranslate(
    reverse_model: str | Path | ModelSource,
    monolingual: Iterable[str | Path],
    out: str | Path,
    limit: int | None = None,
    max_words: int = 100,
    engine: str = TENSORFLOW,
    **search: Any,
) -> int:
    """Writes pairs for the direction opposite to `reverse_model`'s, and gives their number.

    The text is split into sentences, deduplicated and shuffled, and the first `limit` are
    translated. Finished parts wait in a private folder beside `out`, so a second call resumes.
    """
    require_tsv_name(out := Path(out))
    model = reverse_model if isinstance(reverse_model, ModelSource) else open_model(reverse_model)
    config = model.card.search.replace(**{"n_best": 1, **search})
    languages = model.card.languages.reverse()
    monolingual = list(monolingual)
    sentences = distinct_sentences(monolingual, max_words, model.card.source_lang)
    random.Random(config.seed).shuffle(sentences)
    sentences = sentences[:limit]

    translator = Translator.from_source(model, engine)
    key = [model.fingerprint(), config.model_dump()]
    if engine != TENSORFLOW:
        key.append(engine)
    parts = []
    with (
        as_private_as(monolingual),
        _folder_for_parts(out) as work,
        progress("Backtranslating", len(sentences)) as advance,
    ):
        for index, targets in enumerate(chunks(sentences, CHUNK_TEXTS)):
            parts.append(work / f"{fingerprint(key, targets)}.tsv")
            if not parts[-1].exists():
                options = {**dict(config), "seed": (config.seed + index) % 2**31}
                sources = translator.translate(targets, **options)
                write_pairs(parts[-1], zip(sources, targets, strict=True), languages)
            advance(len(targets))
        return write_pairs(out, chain(*(read_pairs(part, languages) for part in parts)), languages)


@contextmanager
def _folder_for_parts(out: Path) -> Iterator[Path]:
    """It stays if the job does not finish, unless `out` is a stream, with no place beside it."""
    if is_stream(out):
        with removed_afterwards(Path(mkdtemp())) as folder:
            yield folder
        return
    folder = out.with_name(f"{out.name}.parts")
    if not all(_OWN_FILE.fullmatch(file.name) for file in folder.glob("*")):
        raise MtmError(f"{folder} holds other files. Move it, or name another output.")
    with locked(private_folder(folder)):
        yield folder
    shutil.rmtree(folder)


def distinct_sentences(
    paths: Iterable[str | Path], max_words: int, language: str = ""
) -> list[str]:
    found: dict[str, None] = {}
    for lines in _groups_of_lines(paths):
        for piece in split_sentences(normalise(tf.constant(lines)), language).values.numpy():
            sentence = tidy(piece.decode())
            if sentence.count(" ") < max_words and any(map(str.isalpha, sentence)):
                found[sentence] = None
    if not found:
        raise MtmError(f"The monolingual text has no sentence of up to {max_words} words.")
    return list(found)


def _groups_of_lines(paths: Iterable[str | Path]) -> Iterator[list[str]]:
    """Groups of about one size in memory, however long the lines are."""
    group, size = [], 0
    for path in paths:
        for number, line in enumerate(read_lines(path), 1):
            check_text_length(line, f"{path}, line {number}")
            group.append(line)
            size += len(line) + 1
            if size > _CHARACTERS_AT_ONCE:
                yield group
                group, size = [], 0
    if group:
        yield group
