"""The endings that a language adds to a word, as patterns that TensorFlow and Python read alike."""

# Number and definiteness, then a case, then -ko with an article of its own.
_BASQUE = (
    "(?:a|ak|ek|e?ik|rik|e?k"
    "|(?:a|e|eta|ta)?(?:r?en|r?i|r?ekin|r?entzat|r?engan|r?engatik|gatik|z|n|ko|tik|ra|rako|raino"
    "|rantz|r?ekiko|zko|dun)"
    "|ean|tzat)(?:a|ak|an|aren|ek|en)??"
)
# A plural, or an adjective's agreement, in the languages of western Europe.
_OTHER = "(?:s|es|e|n|en|er)"


def ending(language: str) -> str:
    return _BASQUE if language == "eu" else _OTHER
