"""Spanish into rough Basque by rule: a lexicon's words, in Basque order and cases."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

# Each preposition's endings after a vowel, in the singular and the plural.
_CASES = {
    "": [("a", "ak"), ("a", "ak"), ("", "ak")],
    "de": [("aren", "en"), ("ko", "etako"), ("ko", "etako"), ("", ""), ("-", "-")],
    "en": [("an", "etan")],
    "con": [("arekin", "ekin")],
    "a": [("ra", "etara"), ("ari", "ei"), ("an", "etan")],
    "por": [("agatik", "engatik"), ("z", "ez"), ("ak", "ek")],
    "para": [("rako", "etarako")],
    "desde": [("tik", "etatik")],
    "hacia": [("rantz", "etarantz")],
    "hasta": [("ra arte", "etara arte"), ("raino", "etaraino")],
    "tras": [("aren ondoren", "en ondoren"), (" ostean", "en ostean")],
    "mediante": [(" bidez", "en bidez")],
    "durante": [("an", "etan"), ("an zehar", "etan zehar")],
    "sin": [("rik gabe", "rik gabe"), (" gabe", " gabe")],
    "no": [("rik ez", "rik ez")],
}
_CONTRACTIONS = {"del": "de", "al": "a"}
_UNSAID = {"el", "la", "los", "las", "un", "una", "se", "le", "lo", "su", "sus", "ha", "han"}
_CONJUNCTIONS = {"y": "eta", "e": "eta", "o": "edo", "u": "edo", "ni": "ez", "pero": "baina"}
_COPULAS = {
    "es": "da",
    "son": "dira",
    "fue": "zen",
    "era": "zen",
    "fueron": "ziren",
    "eran": "ziren",
}
_VERB = re.compile(
    r"(\w{3,}?)(?:(ó|ió|aba|aban|ía|ían|aron|ieron)|([ai]d[oa]s?)|([ae]n?|[ai]e?ndo))"
)
_BREAK = re.compile(r"((?:[,;:.]+(?: |$)| ?[()] ?| (?:y|e|o|u|ni|pero|que) )+)")
# How often a word comes from the lexicon where it could also be borrowed, how often a phrase goes
# before the ones that it follows, and how often an adjective goes before its noun.
_LOOKED_UP, _FRONTED, _PREPOSED = 0.6, 0.35, 0.15


@dataclass
class _Phrase:
    case: str = ""
    words: list[str] = field(default_factory=list)
    plural: bool = False


def translate(sentences: Iterable[str], words: Mapping[str, str], seed: int) -> Iterator[str]:
    """`words` has the Basque for Spanish words."""
    rules = _Rules(words, random.Random(seed))
    return (rules.sentence(sentence) or sentence for sentence in sentences)


@dataclass
class _Rules:
    basque: Mapping[str, str]
    rng: random.Random

    def sentence(self, spanish: str) -> str:
        titled = spanish[0].isupper() and not spanish[1:2].isupper()
        parts = _BREAK.split(spanish[0].lower() + spanish[1:] if titled else spanish)
        parts[::2] = map(self._clause, parts[::2])
        parts[1::2] = (self._joint(part) for part in parts[1::2])
        text = re.sub(r"(\d[\d,.]*) ?%", r"%\1", " ".join("".join(parts).split()))
        return text[:1].upper() + text[1:] if titled else text

    def _joint(self, text: str) -> str:
        said = _CONJUNCTIONS | {"que": self.rng.choice(["", "eta"])}
        return re.sub(r"\w+", lambda word: said[word[0]], text)

    def _clause(self, text: str) -> str:
        phrases, verbs = [_Phrase()], []
        for word in text.split():
            if (case := _CONTRACTIONS.get(word, word)) in _CASES:
                phrases.append(_Phrase(case))
            elif verb := self._verb(word):
                if negated := phrases[-1].case == "no" and not phrases[-1].words:
                    phrases.pop()
                verbs.append(f"ez {verb}" if negated else verb)
                phrases.append(_Phrase())
            elif word not in _UNSAID:
                stem, plural = self._noun(word)
                phrases[-1].words.append(stem)
                phrases[-1].plural |= plural
        groups: list[list[str]] = []
        for phrase in phrases:
            if not (said := self._inflected(phrase)):
                continue
            if phrase.case == "de" and groups:
                groups[-1].insert(0, said)
            else:
                groups.append([said])
        ordered: list[str] = []
        for group in groups:
            place = 0 if self.rng.random() < _FRONTED else len(ordered)
            ordered[place:place] = group
        return re.sub(r"(?<=\w)- ", "-", " ".join(ordered + verbs[::-1]))

    def _verb(self, word: str) -> str | None:
        """A finite verb's Basque. A word that may be a noun is taken for one."""
        form = _VERB.fullmatch(word)
        if not form or form[3] or (not form[2] and self._lemma(word) in self.basque):
            return _COPULAS.get(word)
        auxiliary = self.rng.choice(
            ["zen", "zuen", "zitzaion"] if form[2] else ["da", "du", "zaio"]
        )
        return (verb := self._infinitive(form[1])) and f"{verb} {auxiliary}"

    def _infinitive(self, stem: str) -> str | None:
        known = [stem + suffix for suffix in ("ar", "er", "ir") if stem + suffix in self.basque]
        return self._word(known[0]) if known else None

    def _noun(self, word: str) -> tuple[str, bool]:
        """The stem of any word but a finite verb, and whether it is plural."""
        if not (word.isalpha() and word.islower()):
            return word, False
        lemma, form = self._lemma(word), _VERB.fullmatch(word)
        plural = word.endswith("s") and not lemma.endswith("s")
        if lemma not in self.basque and form and form[3]:
            return self._infinitive(form[1]) or lemma, plural
        return self._word(lemma), plural

    def _lemma(self, word: str) -> str:
        singular = re.sub(r"(?<=[aeo])s$", "", re.sub(r"(?<=[aeiou][dlnr])es$", "", word))
        singular = re.sub("ion$", "ión", singular)
        guesses = word, singular, re.sub("a$", "o", singular)
        return next((guess for guess in guesses if guess in self.basque), singular)

    def _word(self, lemma: str) -> str:
        # Short words are seldom borrowed.
        looked_up = len(lemma) < 6 or self.rng.random() < _LOOKED_UP
        return self.basque.get(lemma, lemma) if looked_up else lemma

    def _inflected(self, phrase: _Phrase) -> str:
        if not phrase.words:
            return {"no": "ez", "sin": "gabe"}.get(phrase.case, "")
        *others, last = phrase.words
        if others and last.isalpha() and others[0].isalpha() and self.rng.random() < _PREPOSED:
            *others, last = last, *others
        counted = any(word[0].isdigit() for word in others)
        ending = self.rng.choice(_CASES[phrase.case])[phrase.plural and not counted]
        if not phrase.case and (counted or not (last.isalpha() and last.islower())):
            ending = ""
        elif last.endswith("a") and ending.startswith(("a", "e")):
            last = last[:-1]
        elif last[-1].islower() and last[-1] not in "aeiou":
            ending = re.sub("^(?=an|ko|ra|z)", "e", ending).replace("rik", "ik")
        return " ".join([*others, last + ending])
