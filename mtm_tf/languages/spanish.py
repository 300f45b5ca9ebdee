"""Spanish."""

from mtm_tf.languages.rules import Language, TimeUnit

LANGUAGE = Language(
    code="es",
    borrowed_spellings=(("ion(es)?$", "io"), ("dades$", "dad")),
    time_units={
        "year": TimeUnit("años?", "año", "años"),
        "month": TimeUnit("mes(?:es)?", "mes", "meses"),
        "week": TimeUnit("semanas?", "semana", "semanas"),
        "day": TimeUnit("d[ií]as?", "día", "días"),
        "hour": TimeUnit("horas?|hs?", "hora", "horas"),
        "minute": TimeUnit("minutos?|min", "minuto", "minutos"),
    },
)
