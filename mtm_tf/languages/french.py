"""French."""

from mtm_tf.languages.rules import Language, NumberWords, SentenceWords, numbered

_BELOW_TWENTY = numbered(
    "zéro un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze "
    "seize dix-sept dix-huit dix-neuf"
)
_TENS = numbered("vingt trente quarante cinquante soixante", 20, 10)

LANGUAGE = Language(
    code="fr",
    sentence_words=SentenceWords(
        titles="MM|Mme|Mmes|Mlle|Pr|Me|Mgr|Ste|cf|ex|p|pp|art|chap|vol|av|bd|tél",
        abbreviations="etc|env|apr|J.-C|janv|févr|avr|juil|sept|oct|nov|déc|Cie|Inc|Jr",
        openers="Le|La|Les|L|Un|Une|Des|Ce|Cet|Cette|Ces|Cela|C|Il|Elle|Ils|Elles|On|Nous|Je|Vous"
        "|Mais|Et|En|Dans|Pour|Avec|Sans|Après|Depuis|Si|Quand|Son|Sa|Ses|Selon|Cependant",
    ),
    number_words=NumberWords(
        cardinals={
            **_BELOW_TWENTY,
            **_TENS,
            **{a + b: f"{_TENS[a]} {_BELOW_TWENTY[b]}" for a in _TENS for b in range(2, 10)},
            **{60 + b: f"soixante {_BELOW_TWENTY[b]}" for b in range(10, 20)},
            **{80 + b: f"quatre vingt {_BELOW_TWENTY[b]}" for b in range(1, 20)},
            **{a + 1: f"{word} et un" for a, word in _TENS.items()},
            71: "soixante et onze",
            80: "quatre vingts",
        },
        loose_numbers={
            **numbered("troisième quatrième cinquième sixième septième huitième neuvième", 3),
            **numbered("dixième|dizaine onzième douzième|douzaine", 10),
            0.5: "demi|moitié",
            1: "une|premier|première|seul",
            2: "deuxième|double|paire|couple",
        },
        scales={2: "cents|cent", 3: "mille", 6: "millions|million", 9: "milliards|milliard"},
        units={
            "year": "année",
            "day": "journée",
            "%": "pourcent",
            "µl": "microlitre",
            "ng": "nanogramme",
            "kg": "kilo",
            "u": "unité",
            "°c": "degrés celsius",
            "eur": "euro",
            "dollar": "dollar",
            "pound": "livres sterling|livre sterling",
        },
        per="par|chaque",
        rates={
            "day": "quotidien|quotidienne|quotidiennement|tous les jours",
            "week": "hebdomadaire|toutes les semaines",
            "month": "mensuel|mensuelle|tous les mois",
            "year": "annuel|annuelle|tous les ans",
        },
        homonyms="un|neuf|mars|quotidien",
        comparators={
            ">": "plus de|supérieur à|supérieure à",
            "<": "moins de|inférieur à|inférieure à",
            "≥": "au moins|pas moins de",
            "≤": "jusqu'à|jusqu’à|au plus|au maximum|pas plus de",
            "-": "moins",
        },
        results={"+": "positif|positive", "-": "négatif|négative"},
        day_periods={"am": "du matin", "pm": "du soir|de l'après-midi|de l’après-midi"},
        range_links="à|et|ou",
        unit_links="de|d'|d’",
    ),
)
