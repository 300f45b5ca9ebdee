"""A lexicon as it is stored. `Glosser` puts it to work."""

from pathlib import Path
from typing import Self

from mtm_tf.config.settings import Settings
from mtm_tf.errors import MtmError
from mtm_tf.files import read_json
from mtm_tf.languages import Languages

# Shorter ones are too often another word.
SHORTEST_STEM, SHORTEST_SKELETON = 3, 5


class Lexicon(Settings):
    """Target words to show a model in place of source words. It holds its own patterns, so that a
    model reads text the same way in every release."""

    source_lang: str
    target_lang: str
    ending: str  # what may follow a stem
    spelling: tuple[tuple[str, str], ...]  # replacements that reduce a word to its skeleton
    by_stem: dict[str, str]
    by_skeleton: dict[str, str]

    @classmethod
    def read(cls, path: str | Path, languages: Languages | None = None) -> Self:
        lexicon = cls.checked(read_json(Path(path)), path)
        if languages and not lexicon.languages.serves(languages):
            raise MtmError(f"{path} is a lexicon for {lexicon.languages}, not {languages}.")
        return lexicon

    @property
    def languages(self) -> Languages:
        return Languages(self.source_lang, self.target_lang)
