"""Reusing a stored translation for a source that differs from its own in a few words.

The model translates both sources. The words in which its two translations differ stand for the
words in which the sources differ. If the stored translation has just those words, they are
exchanged, and the rest of it is reused. In any other case nobody can tell which stored words belong
to the wrong source, and none is used.
"""

from collections.abc import Mapping

from rapidfuzz.distance import LCSseq

from mtm_tf.translation.edits import Edit, Wording, capitalised, opens_with_capital
from mtm_tf.translation.memory import Match

# Each costs a translation, and with more there is little left to reuse.
_MOST_DIFFERENCES = 4


class NearMatch:
    def __init__(self, source: str, match: Match) -> None:
        self.match = match
        stored, new = Wording(match.source), Wording(source)
        differences = stored.edits_to(new)
        # The stored source with one difference at a time, to see that the model notices each.
        self._variants = [stored.edited([each], new) for each in differences[:_MOST_DIFFERENCES]]
        # Words that only the stored source has may be anywhere in its translation.
        drops_words = any(
            _has_word(stored.at(each.old)) and not _has_word(new.at(each.new))
            for each in differences
        )
        self._is_usable = len(differences) <= _MOST_DIFFERENCES and not drops_words

    def probes(self) -> list[str]:
        """The texts whose translations `reworded` needs."""
        return [self.match.source, *self._variants] if self._is_usable else []

    def reworded(self, draft: str, translated: Mapping[str, str]) -> str | None:
        """The model's `draft` in the stored wording, if that is safe."""
        if not self._is_usable:
            return None
        base, stored = Wording(translated[self.match.source]), Wording(self.match.translation)
        for variant in self._variants:
            if not _carried_over(base.edits_to(Wording(translated[variant])), base, stored):
                return None
        new = Wording(draft)
        edits = _carried_over(base.edits_to(new), base, stored)
        if edits is None or bool(edits) != bool(self._variants):
            return None
        text = stored.edited(edits, new)
        return capitalised(text) if opens_with_capital(draft) else text


def _carried_over(edits: list[Edit], base: Wording, stored: Wording) -> list[Edit] | None:
    """Edits of the model's sentence as edits of the stored one, if each has one clear place."""
    # Where the stored sentence has each word of the model's. The two ends count as words.
    place = {-1: -1, len(base.words): len(stored.words)}
    for same in LCSseq.editops(base.words, stored.words).as_matching_blocks():
        place |= {same.a + i: same.b + i for i in range(same.size)}
    corrections = base.edits_to(stored)

    carried = []
    for old, new in edits:
        # New words between two old ones need both of those to stand next to each other.
        needed = old or range(old.start - 1, old.start + 1)
        if any(index not in place for index in needed):
            return None
        if place[needed[-1]] - place[needed[0]] != len(needed) - 1:
            return None
        # A further word beside the old ones may be part of them, as in "médula ósea".
        if old and any(_adds_beside(each, old, stored) for each in corrections):
            return None
        start = place[old.start]
        # A word that moves to or from the opening may or may not own its capital.
        if (start == 0) != (new.start == 0) or (start == 0 and not (old and new)):
            return None
        carried.append(Edit(range(start, start + len(old)), new))
    return carried


def _adds_beside(correction: Edit, places: range, stored: Wording) -> bool:
    touches = correction.old.stop == places.start or correction.old.start == places.stop
    adds = len(correction.new) > len(correction.old) and _has_word(stored.at(correction.new))
    return touches and adds


def _has_word(words: list[str]) -> bool:
    return any(word[0].isalnum() for word in words)
