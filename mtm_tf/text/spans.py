"""What a translation must carry unchanged: tags, placeholders, links and emoji.

TensorFlow's regular expressions and the `regex` package read these patterns alike. Each repeat
is bounded or cannot run over the pattern's own first character, so that time is linear in both.
"""

import regex

from mtm_tf.text.links import LINK, links_in

# A soft hyphen, a space or joiner of no width, a mark of direction, and a byte order mark.
INVISIBLE = "[\u00ad\u200b\u2060\u200e\u200f\ufeff]"

_ATTRIBUTES = r"""(?: +[A-Za-z_:][-\w:.]*(?:=(?:"[^"<]*"|'[^'<]*'|[^ "'<>]+))?)* *"""
_NAME = r"[A-Za-z][-A-Za-z0-9:_]*"
# The end of a Markdown link. Its opening bracket is a tag too, but takes a look ahead to find.
LINK_END = r"""\]\((?:[^ ()\[\]]|\([^ ()]*\))*(?: "[^"\]]*")?\)"""
TAG = rf"</?{_NAME}{_ATTRIBUTES}/?>|</?[0-9]+/?>|{LINK_END}"
# They part sentences.
BLOCK_TAG = (
    r"(?i:</?(?:p|br|hr|div|li|ul|ol|dl|dt|dd|table|thead|tbody|tr|td|th|h[1-6]|title|section"
    rf"|blockquote|option)(?:{_ATTRIBUTES})/?>)"
)
PLACEHOLDER = "|".join(
    [
        r"\{\{\{?[^{}\n]*\}\}\}?",
        r"\{%[^{}\n]*%\}",
        r"[$%#]?\{[^{} \n]*\}",
        # Not the 5%s of a typist, nor the %88 of Basque.
        r"\B%(?:\([A-Za-z_]\w*\)|[0-9]+\$)?(?:0?[0-9])?(?:\.[0-9])?(?:l?l?[dfiu]\b|s\b|@)",
        r"\B%[A-Z_]{2,}%",
        r"\B\$[A-Za-z_]{2}[A-Za-z_0-9]*",
        r"`[^`\n]+`",
    ]
)
_PICTURE = "[\u231a-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]"
_JOINER = "[\ufe0f\u200d\U000e0020-\U000e007f]"
EMOJI = f"(?:[#*0-9]\ufe0f?\u20e3|{_PICTURE}{_JOINER}*)+"
SPAN = f"{TAG}|{PLACEHOLDER}|{LINK}|{EMOJI}"
_MARKUP = regex.compile(f"({TAG}|{PLACEHOLDER})", regex.ASCII)


def spans_in(text: str) -> list[str]:
    """What `SPAN` matches. Python would search for a link with it in quadratic time."""
    found = []
    for index, part in enumerate(_MARKUP.split(text)):
        if index % 2:
            found.append(part)
        else:
            found += [*(link[0] for link in links_in(part)), *regex.findall(EMOJI, part)]
    return found
