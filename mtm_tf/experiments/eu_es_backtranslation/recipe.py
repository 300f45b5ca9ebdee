"""Our rung past the thesis: a new model that reads its source through a lexicon."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from mtm_tf.augment import word_by_word
from mtm_tf.augment.command import translate_with
from mtm_tf.augment.lexicon import build_lexicon
from mtm_tf.experiments.domain.pipeline import System
from mtm_tf.experiments.eu_es_backtranslation.ladder import Ladder, TrainedRung
from mtm_tf.experiments.stages import Stage
from mtm_tf.files import write_json
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.pairs import Pair
from mtm_tf.languages import Languages
from mtm_tf.startup import load_tensorflow
from mtm_tf.text.lexicon import Lexicon
from mtm_tf.text.vocabulary import LEXICON


def add_best_rungs(ladder: Ladder, trained: dict[Languages, list[TrainedRung]]) -> None:
    """For each direction that has the domain's text in its target language."""
    if not ladder.config.best or "dictionary" not in ladder.data:
        return
    helper = None
    for languages, rungs in trained.items():
        if ladder.text_role(languages) in ladder.files.locations:
            data = {"general": "general", **_made_pairs(ladder, languages, helper)}
            helper = ladder.fit(
                languages, "best", "best", data, lexicon=_lexicon(ladder, languages)
            )
            rungs.append(TrainedRung("best", helper, rungs[-1].control))


def _made_pairs(ladder: Ladder, languages: Languages, helper: System | None) -> dict[str, str]:
    """The name of each kind of pairs with made-up sources. `helper` translates the other way."""
    role, made = ladder.text_role(languages), {}

    def sentences() -> list[str]:
        load_tensorflow()
        from mtm_tf.augment.backtranslation import distinct_sentences

        return distinct_sentences(ladder.files.locations[role], longest)

    def by_rule() -> Iterator[Pair]:
        lexicon = Lexicon.read(reverse.folder / LEXICON)
        return in_stored_order(word_by_word.backtranslate(sentences(), lexicon))

    def by_command() -> Iterator[Pair]:
        targets = sentences()
        return in_stored_order(zip(translate_with(command, targets), targets, strict=True))

    def in_stored_order(pairs: Iterator[Pair]) -> Iterator[Pair]:
        return pairs if languages == ladder.files.languages else ((b, a) for a, b in pairs)

    longest = ladder.config.run_config(
        ladder.config.forward_architecture, "best"
    ).cleaning.max_words
    if word_by_word.has_rules(languages.reverse()):
        reverse = _lexicon(ladder, languages.reverse())
        ladder.gather("word_by_word", by_rule, [role], [reverse.key, longest])
        made["word_by_word"] = "word_by_word"
    elif helper:
        ladder.backtranslate(helper, role, name := f"{languages}.second_round")
        made["backtranslation"] = name
    else:
        name = "backtranslation" if role == "monolingual" else "source_backtranslation"
        made |= {"backtranslation": name} if name in ladder.data else {}
    if command := ladder.config.second_systems.get(str(languages.reverse()), ""):
        ladder.gather(name := f"{languages}.second_system", by_command, [role], [command, longest])
        made["second_system"] = name
    return made


def _lexicon(ladder: Ladder, languages: Languages) -> Stage:
    def write(folder: Path) -> None:
        text = chain(*map(read_lines, ladder.files.locations.get(role, [])))
        entries, general = (ladder.stored(name, languages) for name in roles)
        write_json(folder / LEXICON, build_lexicon(entries, text, languages, general).model_dump())

    role, roles = ladder.text_role(languages), ("dictionary", "general")
    inputs = languages, ladder.files.checksums.get(role), [ladder.data[name].key for name in roles]
    return ladder.stages.text("lexicon", inputs, write)
