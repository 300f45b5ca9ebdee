"""The rules that find where sentences end, by each language's abbreviations and ordinals."""

from functools import cache

import regex

from mtm_tf.languages import rules_of
from mtm_tf.text.rewriting import Replace, Rewriter, any_of
from mtm_tf.text.spans import EMOJI

# Control characters are free to serve as marks: normalised text has none.
CUT = "\x01"
# A space at which no sentence ends.
BOUND_SPACE = "\x02"

# Guillemets by number, since in a rule they would stand for marks.
_QUOTES = "\"'“”‘’\\xAB\\xBB"
_CLOSING = rf"(?:[{_QUOTES})\]」』）]|</[A-Za-z0-9]+>| ?{EMOJI})*"
_OPENING = rf"(?:[{_QUOTES}¿¡„‚(\[]|<[A-Za-z][^<>]*>)*"
_WORD_START = rf"(^|[ \n\t(\[/{_QUOTES}„{CUT}{BOUND_SPACE}-])"
_TITLES = "Dr|Dra|Sr|Sra|Mr|Mrs|Ms|Prof|St|Fig|Nr|vs"
# Those of other scripts, which need no capital or space after them. Full stops need a space.
_TERMINATORS = "".join(
    regex.findall(r"[^\P{Sentence_Terminal}.!?．․﹒‼‽⁇⁈⁉]", "".join(map(chr, range(0x10000))))
)


@cache
def sentence_ends(code: str) -> Rewriter:
    """Puts `CUT` on both sides of the white space between two sentences."""
    words = rules_of(code).sentence_words
    titles = _either_case(f"{_TITLES}|{words.titles}")
    may_end = "|".join(
        filter(
            None, [r"\p{Lu}", r"(?:\pL\.)+\pL", _either_case(words.abbreviations), words.ordinal]
        )
    )
    openers = any_of(words.openers.split("|")) if words.openers else CUT
    cut = rf"\1{CUT}\2{CUT}\3"
    return Rewriter(
        [
            # Twice, because neighbours share the space between them.
            *[Replace(rf"{_WORD_START}({titles})\. ", rf"\1\2.{BOUND_SPACE}")] * 2,
            Replace(rf"(\.{_CLOSING})( +)({_OPENING}{openers}[ ,'’])", cut),
            *[Replace(rf"{_WORD_START}({may_end})\. ", rf"\1\2.{BOUND_SPACE}")] * 2,
            Replace(
                rf"([.!?…](?:{_CLOSING}| \xBB)\.?)( +)({_OPENING}(?:\xAB )?[\p{{Lu}}\p{{Lo}}{{@])",
                cut,
            ),
            # Before a number, a short word with a full stop is most often an abbreviation.
            Replace(
                rf"((?:\pL{{5}}\.|[!?]|[.][{_QUOTES}]|[{_QUOTES})][.]){_CLOSING})"
                rf"( +)({_OPENING}\pN)",
                cut,
            ),
            Replace(
                rf"([{_TERMINATORS}]+[”’」』）)]*) ?( *)([\pL\pN“‘「『（])", rf"\1{CUT} \2{CUT}\3"
            ),
            Replace(BOUND_SPACE, " "),
            Replace(r"([ \n\t]*[\n\t][ \n\t]*|^ +| +$)", rf"{CUT}\1{CUT}"),
        ]
    )


def _either_case(listed: str) -> str:
    forms = [form for form in listed.split("|") if form]
    return any_of([*forms, *(form[0].upper() + form[1:] for form in forms)])
