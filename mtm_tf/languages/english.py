"""English."""

from mtm_tf.languages.rules import Language, NumberWords, SentenceWords, numbered

_BELOW_TWENTY = numbered(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)

LANGUAGE = Language(
    code="en",
    sentence_words=SentenceWords(
        titles="Mt|Ft|Gen|Gov|Sen|Rep|Rev|Col|Lt|Sgt|Capt|Cpl|Maj|Adm|Det|Insp|Supt|Pres|Hon"
        "|Messrs|Fr|Ste|e.g|i.e|cf|v|viz",
        abbreviations="Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sep|Sept|Oct|Nov|Dec|Inc|Ltd|Co|Corp|Bros|Jr|Ave"
        "|Blvd|Rd|Dept|Univ|Calif|Fla|Mass|Ph.D|etc|approx|est|vol|pp|al|ca",
        openers="The|A|An|This|That|These|Those|There|It|He|She|We|They|I|You|His|Her|Its|Our"
        "|Their|My|But|And|However|In|On|At|If|When|While|As|For|So|Then|After|Some|What",
    ),
    number_words=NumberWords(
        cardinals={
            **_BELOW_TWENTY,
            **_TENS,
            **{a + b: f"{_TENS[a]} {_BELOW_TWENTY[b]}" for a in _TENS for b in range(1, 10)},
        },
        loose_numbers={
            **numbered("third|triple fourth|quarter fifth sixth seventh eighth ninth", 3),
            **numbered("tenth|decade eleventh twelfth|dozen", 10),
            0: "nil",
            0.5: "half|half a|half an",
            1: "a|an|first|once|single",
            2: "both|twice|double|couple|pair",
        },
        scales={2: "hundred", 3: "thousand", 6: "million", 9: "billion|bn", 12: "trillion"},
        units={
            "year": "yr",
            "%": "per cent|pct",
            "m": "metre",
            "km": "kilometre",
            "cm": "centimetre",
            "mm": "millimetre",
            "l": "litre",
            "ml": "millilitre",
            "dl": "decilitre",
            "µl": "microliter|microlitre",
            "ng": "nanogram",
            "kg": "kilo",
            "u": "unit",
            "°c": "degrees celsius",
            "°f": "degrees fahrenheit",
            "eur": "euro",
            "dollar": "dollar|us dollar",
            "pound": "pound",
        },
        per="per|every|each",
        rates={
            "hour": "hourly|an hour",
            "day": "daily|a day",
            "week": "weekly|a week",
            "month": "monthly|a month",
            "year": "yearly|annual|annually|a year",
        },
        homonyms="one|may|march|an hour|daily|annual|a day|a week|a month|a year",
        comparators={
            ">": "more than|over|above|greater than|higher than|in excess of",
            "<": "less than|fewer than|under|below|lower than",
            "≥": "at least|no less than|no fewer than",
            "≤": "up to|at most|no more than",
            "-": "minus",
        },
        results={"+": "positive", "-": "negative"},
        clock={"": "o'clock|o’clock", "am": "am"},
        day_periods={
            "am": "in the morning",
            "pm": "in the afternoon|in the evening",
            "night": "at night",
        },
        range_links="to|and|or",
        date_order_varies=True,
    ),
)
