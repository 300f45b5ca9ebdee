"""Making a lexicon from a dictionary and the domain's text in the target language."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from mtm_tf.augment.associations import associations
from mtm_tf.augment.spelling import spelling
from mtm_tf.formats.lines import tidy
from mtm_tf.formats.pairs import Pair
from mtm_tf.languages import Languages, rules_of
from mtm_tf.text.lexicon import SHORTEST_SKELETON, SHORTEST_STEM, Lexicon
from mtm_tf.text.links import links_in
from mtm_tf.text.names import WORD, WordCounts

# A word of the text enters the model only if this many different lines have it in lower case.
# That leaves out slips and most names of people and places.
_FEWEST_LINES = 3
# A phrase is rarer than its rarest word, and a gloss that looks like its source is likelier.
_PHRASE_PENALTY = _LIKENESS_BONUS = 20
# So is one that the general pairs associate with it. A strong association is an entry in itself.
_SUPPORT_BONUS, _SURE_DICE = 100, 0.15


def build_lexicon(
    entries: Iterable[Pair], text: Iterable[str], languages: Languages, general: Iterable[Pair] = ()
) -> Lexicon:
    """Each one-word entry gets the translation that `text` uses most and the `general` pairs bear
    out. Words that the dictionary lacks are found by their spelling, since most of a science's
    words are borrowed."""
    rules, dice = spelling(languages), associations(general)

    @cache
    def skeleton(word: str) -> str:
        word = unicodedata.normalize("NFD", word)
        for pattern, replacement in rules:
            word = re.sub(pattern, replacement, word)
        return word

    words = _common_words(text)
    stem_counts, by_skeleton = Counter[str](), dict[str, str]()
    for word, count in words.most_common():
        by_skeleton.setdefault(skeleton(word), word)
        stem_counts.update(dict.fromkeys(_stems(word, languages.target), count))
    for stem, _ in stem_counts.most_common():
        by_skeleton.setdefault(skeleton(stem), stem)

    def plausibility(source: str, target: str) -> float:
        count = min((stem_counts[word] for word in WORD.findall(target)), default=0) + 0.5
        alike = skeleton(source)[:4] == skeleton(target)[:4]
        support = 1 + _SUPPORT_BONUS * dice.get(source, {}).get(target, 0)
        return count * support * _LIKENESS_BONUS**alike / _PHRASE_PENALTY ** target.count(" ")

    senses = defaultdict(list)
    for source, target in entries:
        if WORD.fullmatch(source) and source.islower() and not any(links_in(target)):
            senses[source].append(target)
    for source, others in dice.items():
        if source in senses or senses.keys().isdisjoint(_stems(source, languages.source)):
            for target in sorted(others, key=others.__getitem__)[-1:]:
                if others[target] >= _SURE_DICE:
                    senses[source].append(target)
    by_stem = {}
    for source, targets in senses.items():
        borrowed = by_skeleton.get(skeleton(source)) if len(source) > 6 else None
        by_stem[source] = borrowed or max(targets, key=lambda target: plausibility(source, target))
    by_skeleton = {skeleton(stem): gloss for stem, gloss in by_stem.items()} | by_skeleton
    return Lexicon(
        source_lang=languages.source,
        target_lang=languages.target,
        ending=rules_of(languages.source).ending,
        spelling=tuple(rules),
        by_stem=dict(sorted(by_stem.items())),
        by_skeleton={k: v for k, v in sorted(by_skeleton.items()) if len(k) >= SHORTEST_SKELETON},
    )


def _common_words(text: Iterable[str]) -> Counter[str]:
    words, seen = WordCounts(), set[int]()
    for line in map(tidy, text):
        if hash(line) not in seen:
            seen.add(hash(line))
            words.add(line)
    return words.common_words(_FEWEST_LINES)


def _stems(word: str, language: str) -> list[str]:
    cuts, ending = range(SHORTEST_STEM, len(word)), rules_of(language).ending
    return [word, *(word[:cut] for cut in cuts if re.fullmatch(ending, word[cut:]))]
