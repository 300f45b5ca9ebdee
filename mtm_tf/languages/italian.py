"""Italian."""

from mtm_tf.languages.rules import Language, NumberWords, SentenceWords, numbered

_BELOW_TWENTY = numbered(
    "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici "
    "quindici sedici diciassette diciotto diciannove"
)
_TENS = numbered("venti trenta quaranta cinquanta sessanta settanta ottanta novanta", 20, 10)
_ORDINALS = numbered("terz quart quint sest settim ottav non decim undicesim dodicesim", 3)


def _compound(tens: str, unit: str) -> str:
    return (tens[:-1] if unit[0] in "uo" else tens) + unit.replace("tre", "tré")


LANGUAGE = Language(
    code="it",
    sentence_words=SentenceWords(
        titles="sig|sigg|dott|prof|avv|ing|arch|geom|rag|on|sen|mons|Gen|egr|spett|gent|es|cfr"
        "|pag|pagg|art|cap|vol|n|tel",
        abbreviations="ecc|etc|ca|Jr|Inc|Co|sec|all|gen|feb|ott|nov|dic",
        openers="Il|Lo|La|I|Gli|Le|L|Un|Uno|Una|Questo|Questa|Questi|Ciò|Lui|Lei|Loro|Io|Noi|Si"
        "|Non|Ma|E|In|Nel|Nella|A|Al|Con|Per|Dopo|Da|Se|Quando|Come|È|Ha|Sono|Anche"
        "|Inoltre|Secondo|Tuttavia",
    ),
    number_words=NumberWords(
        cardinals={
            **_BELOW_TWENTY,
            **_TENS,
            **{a + b: _compound(_TENS[a], _BELOW_TWENTY[b]) for a in _TENS for b in range(1, 10)},
            100: "cento",
            **{100 * n: f"{_BELOW_TWENTY[n]}cento" for n in range(2, 10)},
            **{1000 * n: f"{_BELOW_TWENTY[n]}mila" for n in range(2, 11)},
        },
        loose_numbers={
            **{n: f"{stem}o|{stem}a|{stem}i" for n, stem in _ORDINALS.items()},
            **{n: f"{_BELOW_TWENTY[n][:-1]}enne" for n in range(13, 20)},
            0.5: "mezzo|mezza|metà",
            1: "un|una|primo|prima|unico|unica",
            2: "seconda|entrambi|entrambe|doppio|doppia|paio|coppia",
            12: "dodicesimo|dodicesima|dozzina",
        },
        scales={3: "mila|mille", 6: "milioni|milione|mln", 9: "miliardi|miliardo|mld"},
        units={
            "year": "enne|enni",
            "day": "die|gg",
            "%": "per cento",
            "µl": "microlitro|microlitri",
            "ng": "nanogrammo|nanogrammi",
            "kg": "chilo|chili",
            "u": "unità",
            "°c": "gradi centigradi|gradi celsius",
            "eur": "euro",
            "dollar": "dollaro|dollari",
            "pound": "sterlina|sterline|libbra|libbre",
        },
        per="per|ogni",
        rates={
            "hour": "all'ora|all’ora|orari",
            "day": "al giorno|giornaliero|giornaliera|giornalieri|quotidianamente|tutti i giorni",
            "week": "a settimana|alla settimana|settimanale|settimanali|settimanalmente",
            "month": "al mese|mensile|mensili|mensilmente",
            "year": "all'anno|all’anno|annuale|annuali|annuo|annua|annui|annualmente",
        },
        homonyms="uno|sei|venti|orari|al giorno|alla settimana|al mese|all'anno|all’anno",
        comparators={
            ">": "più di|più del|oltre|oltre il|superiore a|superiore al",
            "<": "meno di|meno del|inferiore a|inferiore al|sotto i",
            "≥": "almeno|non meno di",
            "≤": "fino a|al massimo|non più di",
            "-": "meno",
        },
        results={"+": "positivo|positiva", "-": "negativo|negativa"},
        day_periods={
            "am": "del mattino|di mattina",
            "pm": "del pomeriggio|di sera|della sera",
            "night": "di notte",
        },
        range_links="a|ai|al|e|e i|e il|o",
        unit_links="di",
    ),
)
