"""What a model already knows, mixed into its fine-tuning so that it does not forget."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from mtm_tf.data.cleaning import pair_hash
from mtm_tf.data.prepare import Corpus, PreparedData, prepare_corpus
from mtm_tf.errors import MtmError
from mtm_tf.files import fingerprint
from mtm_tf.formats.lines import read_lines, tidy
from mtm_tf.formats.pairs import read_pairs, write_pairs
from mtm_tf.languages import Languages
from mtm_tf.messages import say
from mtm_tf.startup import load_tensorflow
from mtm_tf.storage.source import ModelSource

# A fine-tuning goes through its new pairs a few times, and meets other old ones each time.
_OLD_PAIRS_FOR_EACH_NEW = 3


@dataclass(frozen=True)
class Rehearsal:
    pairs: Sequence[str | Path]  # earlier training data
    text: Sequence[str | Path]  # in the source language, for the starting model to translate

    def __bool__(self) -> bool:
        return bool(self.pairs or self.text)

    def added_to(
        self, data: PreparedData, start: ModelSource, languages: Languages, folder: Path
    ) -> PreparedData:
        """With a sample of it that is drawn as often as the new pairs."""
        earlier = chain.from_iterable(read_pairs(each, languages) for each in self.pairs)
        untranslated = ((tidy(line), "") for path in self.text for line in read_lines(path))
        candidates = chain(filter(all, earlier), filter(any, untranslated))
        # By hash, so that every run draws the same.
        sample = heapq.nsmallest(_OLD_PAIRS_FOR_EACH_NEW * data.kept, candidates, key=pair_hash)
        if not sample:
            raise MtmError("The files to rehearse have no text.")
        sources = [source for source, target in sample if not target]
        pairs = [*filter(all, sample), *zip(sources, _translate(start, sources), strict=True)]
        write_pairs(path := folder / "rehearsal.tsv", pairs, languages)
        corpus = prepare_corpus(Corpus(path), data.cleaner, languages, folder / "rehearsal")
        new = sum(each.weight * each.counts["kept"] for each in data.corpora)
        # Translations may differ between machines, and must not make it another run.
        corpus = replace(
            corpus, name="rehearsal", checksum=fingerprint(sample), weight=new / len(pairs)
        )
        return replace(data, corpora=[*data.corpora, corpus])


def _translate(start: ModelSource, sources: list[str]) -> list[str]:
    if not sources:
        return []
    load_tensorflow()
    from mtm_tf.translation.translator import Translator

    say(f"Translating {len(sources):,} lines to rehearse.")
    return Translator.from_source(start).translate(sources, beam=1, n_best=1)
