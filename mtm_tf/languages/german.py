"""German."""

from mtm_tf.languages.rules import Language, NumberWords, SentenceWords, numbered

_BELOW_TWENTY = numbered(
    "null ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn "
    "fünfzehn sechzehn siebzehn achtzehn neunzehn"
)
_TENS = numbered("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig", 20, 10)
_CARDINALS = {
    **_BELOW_TWENTY,
    **_TENS,
    **{a + b: f"{_BELOW_TWENTY[b]}und{_TENS[a]}" for a in _TENS for b in range(1, 10)},
    **{100 * n: f"{_BELOW_TWENTY[n]}hundert" for n in range(1, 10)},
    **{1000 * n: f"{_BELOW_TWENTY[n]}tausend" for n in range(1, 11)},
}
# A number that is the first part of a word.
_COMPOUNDS = {
    n: "|".join(
        word + rest for rest in ("t", "mal", "fach", "jährig", "monatig", "wöchig", "tägig")
    )
    for n, word in _BELOW_TWENTY.items()
    if n
}

LANGUAGE = Language(
    code="de",
    sentence_words=SentenceWords(
        titles="Hr|Fr|Frl|Dipl|Ing|med|Mag|bzw|ca|vgl|ggf|evtl|inkl|exkl|zzgl|sog|bspw|insb|gem"
        "|geb|Abs|Abb|Tab|Art|Bd|Kap|Tel|Pat|li|re|z|u|d|o|v|i|s|z.B|d.h|u.a",
        abbreviations="usw|etc|Mio|Mrd|Tsd|Str|Std|Min|Sek|Jh|Jahrh|Co|Jr|Inc|Jan|Feb|Apr|Aug|Sep|Sept"
        "|Okt|Nov|Dez|Chr|tgl|max|mind|allg|dt|engl|ehem|pos|neg",
        ordinal=r"\d{1,3}|[IVX]+",
        openers="Der|Die|Das|Den|Dem|Ein|Eine|Einen|Er|Sie|Es|Wir|Ich|Ihr|Man|Dies|Diese|Dieser"
        "|Dieses|Aber|Und|Doch|Dann|Danach|Da|Dort|Auch|Als|Am|An|Auf|Aus|Bei|Für|Im|In"
        "|Mit|Nach|Seit|Um|Von|Vor|Zu|Zum|Wenn|Was|Wie|So|Sein|Seine|Ihre|Kein|Keine|Nicht"
        "|Nun|Jetzt|Heute",
    ),
    number_words=NumberWords(
        cardinals=_CARDINALS,
        loose_numbers={
            **_COMPOUNDS,
            0.5: "halb|hälfte",
            1: "ein|einem|erst|einmal|einzig|einjährig",
            1.5: "anderthalb|eineinhalb",
            2: f"{_COMPOUNDS[2]}|beide|doppelt|paar",
            3: f"{_COMPOUNDS[3]}|dritt",
            7: f"{_COMPOUNDS[7]}|siebt",
            8: f"{_COMPOUNDS[8]}|achte",
            12: f"{_COMPOUNDS[12]}|dutzend",
        },
        scales={
            2: "hundert",
            3: "tausend",
            6: "Millionen|million|mio|mio.",
            9: "Milliarden|milliarde|mrd|mrd.",
            12: "Billionen|billion",
        },
        units={
            "year": "jährig",
            "month": "monatig",
            "week": "wöchig",
            "day": "tägig",
            "hour": "stündig|stündlich|std",
            "minute": "minütig",
            "%": "prozentig",
            "µl": "mikroliter",
            "ng": "nanogramm",
            "kg": "kilo",
            "u": "einheit",
            "iu": "i.e|i. e",
            "°c": "grad celsius",
            "eur": "euro",
            "dollar": "dollar|us dollar",
            "pound": "pfund|britische pfund",
        },
        per="pro|je|jeden|jede|jedes",
        rates={
            "day": "täglich|tgl|am tag",
            "week": "wöchentlich|in der woche|die woche",
            "month": "monatlich|im monat",
            "year": "jährlich|im jahr",
        },
        homonyms="ein|acht|am tag|in der woche|die woche|im monat|im jahr",
        comparators={
            ">": "mehr als|über|größer als",
            "<": "weniger als|unter|kleiner als",
            "≥": "mindestens|nicht weniger als",
            "≤": "bis zu|höchstens|maximal|nicht mehr als",
            "-": "minus",
        },
        results={"+": "positiv", "-": "negativ"},
        clock={"": "uhr"},
        day_periods={
            "am": "morgens|früh|vormittags|am morgen",
            "pm": "nachmittags|abends|am nachmittag|am abend",
            "night": "nachts",
        },
        range_links="bis|und|oder|auf",
    ),
)
