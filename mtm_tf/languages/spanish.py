"""Spanish."""

from mtm_tf.languages.rules import Language, NumberWords, SentenceWords, numbered

_BELOW_THIRTY = numbered(
    "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince "
    "dieciséis|dieciseis diecisiete dieciocho diecinueve veinte veintiuno|veintiún|veintiuna "
    "veintidós|veintidos veintitrés|veintitres veinticuatro veinticinco veintiséis|veintiseis "
    "veintisiete veintiocho veintinueve"
)
_TENS = numbered("treinta cuarenta cincuenta sesenta setenta ochenta noventa", 30, 10)
_HUNDREDS = numbered(
    "doscient trescient cuatrocient quinient seiscient setecient ochocient novecient", 200, 100
)
_ORDINALS = numbered("tercer cuart quint sext séptim octav noven décim undécim duodécim", 3)

LANGUAGE = Language(
    code="es",
    borrowed_spellings=(("ion(es)?$", "io"), ("dades$", "dad")),
    sentence_words=SentenceWords(
        titles="Srta|Sres|Sras|Dres|Dña|Profa|Lic|Ing|Sto|Sta|Ud|Uds|Vd|Vds|Excmo|Ilmo|Gral|Avda"
        "|Av|Pza|EE|ej|p|pág|págs|núm|art|cap|vol|tel|dpto|Hosp",
        abbreviations="etc|UU|aprox|Jr|Inc|Cía|admón|izq|izda|izdo|dcha|dcho|tto|comp|amp|máx|mín|sept"
        "|oct|nov|dic",
        openers="El|La|Los|Las|Lo|Un|Una|Este|Esta|Esto|Estos|Estas|Ese|Esa|Eso|Él|Ella|Ellos|Yo"
        "|Se|Su|Sus|No|Sin|Pero|En|Al|A|Con|Por|Para|Tras|Ante|Desde|Durante|Como|Cuando"
        "|Si|Es|Fue|Hay|Ha|Además|También|Según|Paciente",
    ),
    number_words=NumberWords(
        cardinals={
            **_BELOW_THIRTY,
            **_TENS,
            **{a + b: f"{_TENS[a]} y {_BELOW_THIRTY[b]}" for a in _TENS for b in range(2, 10)},
            **{a + 1: f"{word} y uno|{word} y un|{word} y una" for a, word in _TENS.items()},
            100: "cien|ciento",
            **{n: f"{stem}os|{stem}as" for n, stem in _HUNDREDS.items()},
        },
        loose_numbers={
            **{n: f"{stem}|{stem}o|{stem}a" for n, stem in _ORDINALS.items()},
            0.5: "medio|media|mitad",
            1: "un|una|primer|primero|primera|único|única",
            2: "segunda|ambos|ambas|doble|par|pareja",
            12: "duodécimo|duodécima|docena",
        },
        scales={
            3: "mil",
            6: "millones|millón|millon|mill",
            9: "mil millones",
            12: "billones|billón",
        },
        units={
            "day": "dia",
            "week": "sem",
            "µl": "microlitro",
            "ng": "nanogramo",
            "kg": "kilo",
            "u": "unidad",
            "°c": "grados centígrados|grados celsius",
            "eur": "euro",
            "dollar": "dólar|dolar",
            "pound": "libra|libras esterlinas",
        },
        per="por|cada",
        rates={
            "hour": "a la hora",
            "day": "al día|al dia|diario|diaria|diariamente|todos los días",
            "week": "a la semana|semanal|semanalmente|todas las semanas",
            "month": "al mes|mensual|mensualmente|todos los meses",
            "year": "al año|anual|anualmente|todos los años",
        },
        homonyms="uno|julio|a la hora|al día|al dia|diario|a la semana|al mes|al año",
        comparators={
            ">": "más de|más del|mas de|mayor de|mayores de|superior a|superior al|por encima de",
            "<": "menos de|menos del|menor de|menores de|inferior a|inferior al|por debajo de",
            "≥": "al menos|como mínimo|por lo menos|no menos de",
            "≤": "hasta|como máximo|no más de",
            "-": "menos",
        },
        results={"+": "positivo|positiva", "-": "negativo|negativa"},
        clock={"": "en punto"},
        day_periods={
            "am": "de la mañana|de la madrugada",
            "pm": "de la tarde|del mediodía",
            "night": "de la noche",
        },
        range_links="a|al|y|y el|o|ó|hasta",
        unit_links="de",
    ),
)
