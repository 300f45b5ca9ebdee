"""The rules that write one quantity, as `finding` marks it, the way another language does.

They serve where no model wrote it rightly. One that can be read in two ways stays as it is.
"""

from mtm_tf.checks.quantities import units
from mtm_tf.checks.quantities.conventions import Conventions
from mtm_tf.checks.quantities.finding import AS_WRITTEN, token
from mtm_tf.text.rewriting import LookUp, Replace, Rule, any_of

# The marks of a number that is not to be changed, or no further.
_FIXED_POINT, _FIXED_COMMA = "⟦fixed:¦.⟧", "⟦fixed:¦,⟧"
_MONTH, _DAY = "⟨(0?[1-9]|1[0-2])⟩", r"⟨(0?[1-9]|[12]\d|3[01])⟩"
_YEAR = r"⟨(\d{4})⟩"


def writing_rules(source: Conventions, target: Conventions) -> list[Rule]:
    return [
        Replace(r"⟩([-/.])⟨", r"⟩⟦fixed:¦\1⟧⟨", only_if="⟦(?:doubt|code):"),
        Replace("⟩,⟨", f"⟩{_FIXED_COMMA}⟨", only_if="⟦(?:doubt|code):"),
        *_dates(source.date_order, target.date_order),
        *_times(),
        *_number_marks(source, target),
        *_percent(target),
        *_words(target),
        AS_WRITTEN,
    ]


def _dates(source: str, target: str) -> list[Rule]:
    if source == target:
        return []
    # Where the order varies, only the year first is clear.
    form = {"dmy": "{d}/{m}/{y}", "mdy": "{m}/{d}/{y}", "ymd": "{y}/{m}/{d}"}.get(
        target, "{y}-{m}-{d}"
    )
    day_first = Replace(f"^{_DAY}[-/.]{_MONTH}[-/.]{_YEAR}", form.format(d=r"\1", m=r"\2", y=r"\3"))
    month_first = Replace(
        f"^{_MONTH}[-/.]{_DAY}[-/.]{_YEAR}", form.format(d=r"\2", m=r"\1", y=r"\3")
    )
    return [month_first, day_first] if source == "mdy" else [day_first, month_first]


def _times() -> list[Rule]:
    """On the 24-hour clock and with a colon, which every language reads."""
    hours = {f"am{h}": str(h % 12) for h in range(1, 13)}
    hours |= {f"pm{h}": str(h % 12 + 12) for h in range(1, 13)}
    twelve = "^⟨0?([1-9]|1[0-2])⟩"
    return [
        Replace(rf"^(⟨\d\d?⟩)( ?{token('clock')})", r"\1:⟨00⟩\2"),
        Replace(rf"^(⟨\d\d?⟩)[.,](⟨\d\d⟩ ?{token('clock')})", r"\1:\2"),
        Replace(token("colon"), ":"),
        Replace(rf"{twelve}(:⟨\d\d⟩) ?⟦clock:(am|pm)¦[^⟧]*⟧", r"⟨§\3\1§⟩\2"),
        LookUp(hours),
        Replace(f" ?{token('clock', '')}", ""),
    ]


def _number_marks(source: Conventions, target: Conventions) -> list[Rule]:
    if source.decimal == target.decimal or not (source.decimal and target.decimal):
        return []
    group = r"\." if source.decimal == "," else ","
    decimal = f"⟦fixed:¦{target.decimal}⟧"
    # A plain space, since a model's text has no other.
    separator = f"⟦fixed:¦{target.group if target.group in '.,' else ' '}⟧"
    return [
        Replace(r"(⟨0⟩|⟨\d{4,}⟩)[.,]⟨", rf"\1{decimal}⟨"),
        Replace(rf"{group}(⟨\d\d\d⟩)", rf"{separator}\1"),
        Replace(r"[.,](⟨\d\d\d⟩)", rf"{separator}\1", only_if=r"⟩[.,]⟨\d\d\d⟩[.,]⟨\d\d\d⟩"),
        # Not in a version such as 3.11.2.
        Replace("(^|[^.,])(⟨[^⟩]*⟩)[.,'’´](⟨[^⟩]*⟩)($|[^.,])", rf"\1\2{decimal}\3\4"),
        Replace(token("point"), f"0{target.decimal}"),
    ]


def _percent(target: Conventions) -> list[Rule]:
    if target.percent_first:
        return [Replace(f"^([^⟨]*)(⟨.*⟩) *{token('symbol|unit|looseunit', '%')}", r"\1%\2")]
    return [Replace(f"{token('before', '%')} *(.*⟩)", r"\1%")]


def _words(target: Conventions) -> list[Rule]:
    """A unit's or a scale's word becomes the target's, or else its symbol or its digits."""
    words = target.language.number_words
    names = {unit: forms.split("|")[0] for unit, forms in units.SYMBOLS.items()}
    names |= {f"one {unit}": name for unit, name in names.items()}
    for unit in units.NAMED_BY_BABEL.keys() - {"%"}:
        for key, name in zip((f"one {unit}", unit), target.unit_names(unit), strict=False):
            names[key] = name
    names |= {f"scale {power}": f"× 10^{power}" for power in (2, 3, 6, 9, 12)}
    names |= {
        f"scale {n}": forms.split("|")[0] for n, forms in (words.scales if words else {}).items()
    }
    named = any_of(key for key in names if " " not in key)
    word = f"⟦(?:loose)?(?:unit|rate):({named})¦[^⟧]*⟧"
    return [
        Replace(f"(?:/ *|{token('per')} +){word}", r"/§one \1§"),
        Replace(f" *{token('per')} +", "/"),
        Replace(" +/", "/"),
        Replace(f"^⟨1⟩[ -]*{word}", r"⟨1⟩ §one \1§"),
        Replace(f"(?: ‹[^›]*›['’]?)?[ -]*{word}", r" §\1§"),
        Replace(r"[ -]?⟦scale:(\d+)¦[^⟧]*⟧", r" §scale \1§"),
        LookUp(names),
    ]
