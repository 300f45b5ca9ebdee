"""The rules that turn one quantity, as `finding` marks it, into its facts.

A fact is a key, after a sign for how much it asks of the other text:

    !5:unit=mg   The other text must have this key.
    ~5:unit=day  It must, if it has another key of the group before the = that this text lacks.
    ?13          It asks nothing, but answers the other text's key: 2013 may be written 13.

`5 mg/day` is `!5 !5:unit=mg !per=day`. While the rules run, the text is `value|the rest`.
"""

import unicodedata
from functools import cache

import regex

from mtm_tf.checks.quantities import units
from mtm_tf.checks.quantities.conventions import Conventions
from mtm_tf.text.rewriting import LookUp, LowerCase, Replace, Rule

AMBIGUOUS = "?ambiguous"

_VALUE = r"^([^|]+)\|"
_MONTH, _DAY = r"0?([1-9]|1[0-2])", r"0?([1-9]|[12]\d|3[01])"
_HOUR, _MINUTES = r"([01]?\d|2[0-4])", r"([0-5]\d)"


def reading_rules(conventions: Conventions) -> list[Rule]:
    return [
        *_value_first(),
        *_dates(conventions.date_order),
        *_times(),
        *_numbers(conventions.decimal),
        *_scales(),
        *_facts(),
        # A loose number asks nothing, but its unit may contradict the other text's.
        Replace("!([^ ]*:unit=)", r"~\1", only_if="⟦loose⟧"),
        Replace("!", "?", only_if="⟦loose⟧"),
        Replace("⟦digits ([^⟧]*)⟧", r" !digits=\1 "),
        Replace(r"^[^|]*\||⟦[^⟧]*⟧", " "),
        Replace("(?:^| )[^!~? ][^ ]*", " "),
    ]


def _having(tokens: str, facts: str, value: str = _VALUE) -> Replace:
    """Adds `facts` where the rest has `tokens`. The value is group 1 and the rest group 2."""
    return Replace(f"{value}(.*{tokens}.*)", rf"\1|\2 {facts} ")


def _value_first() -> list[Rule]:
    return [
        Replace("¦[^⟧]*|‹[^›]*›", ""),
        LowerCase(),
        Replace("⟦colon:⟧", ":"),
        Replace("⟦point:⟧⟨", "⟨0."),
        Replace("⟦number:([^⟧]*)⟧", r"⟦words⟧⟨\1⟩"),
        Replace("⟦loosenumber:([^⟧]*)⟧", r"⟦loose⟧⟦words⟧⟨\1⟩"),
        Replace("^⟦scale", "⟦loose⟧⟨1⟩⟦scale"),
        Replace(r"^([^⟨]*)⟨(.*)⟩", r"\2|\1"),
        Replace(r"^([^|]*)$", r"|\1"),
        Replace("[⟨⟩ ]", ""),
        Replace("([0-9])(⁻?[⁰¹²³⁴-⁹])", r"\1^\2"),
        Replace(r"([^\PN0-9]|[–−⁻'’´٫٬])", r"§\1§"),
        LookUp(_plain_characters()),
        Replace(r"^\.", "0."),
        Replace(r"^1/2\|", "0.5|"),
        # 1/12h is one every twelve hours.
        Replace(r"^1/(\d+\|⟦(?:symbol|unit|looseunit):hour.*)", r"\1 ?1 "),
        Replace(r"^(\d+)/(\d+)(\|⟦(?:symbol|unit|looseunit):hour.*)", r"\2\3 !\1 "),
    ]


@cache
def _plain_characters() -> dict[str, str]:
    numerals = regex.findall(
        r"[^\PN0-9]", "".join(map(chr, range(0xD800))) + "０１２３４５６７８９"
    )
    values = {c: f"{unicodedata.numeric(c, 0):.3g}".replace("0.", ".") for c in numerals}
    return values | dict(zip("–−⁻'’´٫٬", "---'''.'", strict=True))


def _dates(order: str) -> list[Rule]:
    """A date is its day, its month and its year, so that it equals one with the month in words."""
    full, short, end = r"(\d\d)(\d\d)", r"()(\d\d)", r"\|"
    date = r"|⟦date {d} {m} {c}/{y}⟧"
    day_first = date.format(d=r"\1", m=r"\2", c=r"\3", y=r"\4")
    month_first = date.format(d=r"\2", m=r"\1", c=r"\3", y=r"\4")
    year_first = date.format(d=r"\4", m=r"\3", c=r"\1", y=r"\2")
    either = [
        Replace(f"^{_DAY}[-/.]{_MONTH}[-/.]{full}{end}", day_first),
        Replace(rf"^{_DAY}/{_MONTH}/{short}{end}", day_first),
        Replace(rf"^{_DAY}\.{_MONTH}\.{short}{end}", day_first, only_if=r"^\d\d\.\d\d"),
        Replace(f"^{_MONTH}[-/.]{_DAY}[-/.]{full}{end}", month_first),
        Replace(f"^{_MONTH}/{_DAY}/{short}{end}", month_first),
    ]
    # One that can be read in two ways asks only for the same three numbers, in the same order.
    doubtful = Replace(
        r"^0?(\d+)[-/.]0?(\d+)[-/.](\d\d)?(\d\d)\|⟦doubt:⟧",
        rf"| {AMBIGUOUS} !fields=\1/\2/\4 ?\1 ?\2 ?\4 ?\3\4 ?20\1 ?20\4 ?month=\1 ?month=\2 ",
    )
    return [
        doubtful,
        Replace(f"^{full}[-/.]{_MONTH}[-/.]{_DAY}{end}", year_first),
        *([Replace(f"^{short}/{_MONTH}/{_DAY}{end}", year_first)] if order == "ymd" else []),
        *(reversed(either) if order == "mdy" else either),
        Replace(r"⟦date (\d+) (\d+) /(\d+)⟧", r"⟦date \1 \2 /\3⟧ ?19\3 ?20\3 "),
        Replace(r"⟦date (\d+) (\d+) (\d\d)/(\d+)⟧", r"⟦date \1 \2 /\4⟧ !\3\4 "),
        Replace(
            r"⟦date (\d+) (\d+) /(\d+)⟧",
            r" !\1 !month=\2 !\3 ~date=\3-\2-\1"
            r" ?fields=\1/\2/\3 ?fields=\2/\1/\3 ?fields=\3/\2/\1 ",
        ),
        Replace(rf"^{_MONTH}[-/]((?:19|20)\d\d)\|(.*)", r"\2|\3 !month=\1 "),
        Replace(rf"^((?:19|20)\d\d)/{_MONTH}\|(.*)", r"\1|\3 !month=\2 "),
    ]


def _times() -> list[Rule]:
    """A time of day is `hour:minutes` on the 24-hour clock, or just its hour if that is whole."""
    hours = {f"am{h}": str(h % 12) for h in range(1, 13)}
    hours |= {f"pm{h}": str(h % 12 + 12) for h in range(1, 13)}
    hours |= {f"night{h}": hours[f"{'pm' if 5 < h < 12 else 'am'}{h}"] for h in range(1, 13)}
    hours |= {f"{half}{h}": str(h) for half in ("am", "pm", "night") for h in (0, *range(13, 25))}
    hours |= {f"dial{h}": str((h - 1) % 12 + 1) for h in range(25)}
    hour, hour_unit = r"^0?(1?\d|2[0-4])", "⟦(?:symbol|unit|looseunit):hour⟧"
    return [
        Replace(rf"^{_HOUR}[.,]{_MINUTES}\|", r"\1:\2|", only_if="⟦(?:clock|when):"),
        Replace(rf"{hour}:00\|", r"\1|⟦clock:⟧"),
        Replace(rf"{hour}:{_MINUTES}\|", r"\1:\2|⟦clock:⟧"),
        Replace(hour_unit, "", only_if="⟦clock:"),
        Replace(rf"{hour}(:\d\d)?\|(.*⟦clock:(am|pm)⟧.*)", r"§\4\1§\2|\3 ~time=§\4\1§\2 "),
        Replace(rf"{hour}(:\d\d)?\|(.*⟦when:([a-z]+)⟧.*)", r"\1\2|\3 ?§\4\1§\2 ~time=§\4\1§\2 "),
        LookUp(hours),
        # Elsewhere the same time may be written as a duration, a decimal, or on the 12-hour clock.
        Replace(rf"{hour}\|(.*⟦clock:.*)", r"\1|\2 ?\1:unit=hour ?§dial\1§ "),
        Replace(rf"{hour}:(\d\d)\|(.*)", r"\1:\2|\3 ?\1.\2 ?\1.\2:unit=hour ?§dial\1§:\2 "),
        LookUp(hours),
        Replace(rf"{hour}([.,]){_MINUTES}\|(.*)", r"\1\2\3|\4 ?\1:\3 "),
        Replace(r"( \?\d+\.[1-9])0([ :])", r"\1\2"),
    ]


def _numbers(decimal: str) -> list[Rule]:
    """Each number gets a point before its decimals, and no other mark. `_` is a group's mark."""
    start, end = r"(^|[-/:^])", r"([-/:^|])"
    group = {",": r"\.", ".": ","}.get(decimal, "_")
    short = r"([1-9]\d{0,2})"
    return [
        # One that can be read in two ways asks only for the same digits.
        Replace(
            rf"^{short}[.,](\d\d\d)\|(.*⟦doubt:⟧.*)", rf"\1\2|\3⟦loose⟧ {AMBIGUOUS} ⟦or \1.\2⟧"
        ),
        Replace(rf"^{short}([.,]?)(\d\d\d)\|(.*)", r"\1\2\3|\4 ?digits=\1\3 "),
        Replace(r"'(\d\d\d)", r"\1"),
        # Where a number has two marks, the first is a group's, in any language.
        Replace(rf"^{short}\.((?:\d{{2,3}}\.)*\d\d\d)(\.\d\d\d|,\d+)\|", r"\1_\2\3|"),
        Replace(r"\.(\d)", r"\1", only_if=r"^\d+_"),
        Replace(rf"^{short},((?:\d{{2,3}},)*\d\d\d)(,\d\d\d|\.\d+)\|", r"\1=\2\3|"),
        Replace(",", "", only_if=r"^\d+="),
        Replace(r"^(\d+)[_=]", r"\1"),
        Replace(rf"{start}{short}{group}(\d\d\d){end}", r"\1\2\3\4"),
        Replace(r"(\d)[,'](\d)", r"\1.\2"),
        Replace(r"(\d),(\d)", r"\1.\2"),
    ]


def _scales() -> list[Rule]:
    """Moves the point: 1.5 million is 1500000. A `*` is two places, and a `#` three."""
    powers = {"2": "*", "3": "#", "6": "##", "9": "###", "12": "####"}
    return [
        Replace(r"⟦scale:(\d+)⟧", r"§\1§"),
        LookUp(powers),
        Replace(r"^(\d+)\.?(\d*)\|([^*#]*[*#])", r"\1.\2_00000000000000|\3"),
        Replace("_", ""),
        Replace(r"^(\d+)\.(\d\d)(\d*\|[^*]*)\*", r"\1\2.\3"),
        *[Replace(r"^(\d+)\.(\d\d\d)(\d*\|[^#]*)#", r"\1\2.\3")] * 4,
        Replace(r"^0+([1-9]\d*\.)", r"\1"),
        Replace(r"^(\d+\.\d*?)0+\|", r"\1|"),
        Replace(r"^(\d+)\.\|", r"\1|"),
        # A longer number's first zeros may be part of an identifier.
        Replace(r"(^|[-/])0(\d[-/|])", r"\1\2"),
        Replace(r"([-/])0(\d\|)", r"\1\2"),
    ]


def _facts() -> list[Rule]:
    volume = "|".join(units.VOLUMES)
    any_unit = "(?:loose)?(?:unit|symbol|rate)"
    return [
        Replace(rf"/⟦{any_unit}:", "⟦over:"),
        Replace(rf"^\|⟦per:⟧⟦{any_unit}:", "|⟦looserate:"),
        Replace(rf"⟦per:⟧⟦{any_unit}:", "⟦over:"),
        # People leave "years" out of an age, and a unit out after a number in words.
        Replace("⟦unit:year", "⟦looseunit:year"),
        Replace("⟦unit:", "⟦looseunit:", only_if="⟦words⟧"),
        Replace(r"^(\d\d)(\d0)\|(.*⟦decade:⟧)(?:⟦loosesymbol:second⟧)?", r"\2|\3 ?\1\2 "),
        Replace(r"^((?:19|20)(0?)([1-9]?\d))\|(.*)", r"\1|\4 ?\2\3 ?\3 ", only_if=r"^\d{4}\|"),
        # A score is 2:1 or 2-1, and a span of years is 1950-53.
        Replace(
            r"^(\d+):(\d+)\|(.*)",
            r"\1:\2|\3 !\1 !\2 ",
            only_if=r"^(?:\d+:\d|\d+:\d{3,}|(?:2[5-9]|[3-9]\d|\d{3,}):\d+)\|",
        ),
        _having("⟦to:([^⟧]*)⟧", r"?\1:\3 ~range=\1-\3"),
        Replace(r"^(19|20)(\d\d\|.*⟦to:(\d\d)⟧.*)", r"\1\2 ?\1\3 "),
        Replace(r"(~range=\d{4}-)\d\d(\d\d)", r"\1\2"),
        _having("", r"!\1"),
        _having("⟦(?:symbol|unit|before):([^⟧]*)⟧", r"!\1:unit=\3"),
        _having("⟦(?:looseunit|loosesymbol):([^⟧]*)⟧", r"~\1:unit=\3"),
        _having("⟦near:([^⟧]*)⟧", r"?\1:unit=\3"),
        _having("⟦near:([^⟧]*)⟧.*⟦near:", r"?\1:unit=\3"),
        _having(f"⟦symbol:([^⟧]*)⟧⟦over:({volume})⟧", r"!\1:\3/\4"),
        _having(f"⟦(?:loose)?unit:([^⟧]*)⟧⟦over:({volume})⟧", r"?\1:\3/\4"),
        _having(":°c?⟧", r"?\1:unit=° ?\1:unit=°c"),
        _having(":°f⟧", r"?\1:unit=°"),
        _having("⟦minus:⟧", r"!\1:negative"),
        _having("⟦said:-⟧", r"?\1:negative"),
        _having("⟦sign:([^⟧]*)⟧", r"!\1:limit=\3"),
        _having("⟦said:([<≤])⟧", r"?\1:limit=\3 ~\1:side=below"),
        _having("⟦said:([>≥])⟧", r"?\1:limit=\3 ~\1:side=above"),
        _having("⟦code:([^⟧]*)⟧", r"!\1:code=\3"),
        _having("⟦after:([^⟧]*)⟧", r"?\1:code=\3"),
        _having("⟦tail:([^⟧]*)⟧", r"~\1:tail=\3"),
        Replace(r"⟦or ([^⟧]*?)\.?0*⟧", r"⟦or \1⟧"),
        _having("⟦or ([^⟧]*)⟧", r"?\3 ⟦digits \1⟧"),
        Replace("(⟦(?:symbol|unit|before):([^⟧]*)⟧.*⟦or ([^⟧]*)⟧)", r"\1 ?\3:unit=\2 "),
        Replace("⟦(?:over|rate):([^⟧]*)⟧", r" !per=\1 "),
        Replace("⟦mayberate:([^⟧]*)⟧", r" ?per=\1 "),
        # "A day" is also one day.
        Replace("⟦looserate:([^⟧]*)⟧", r" ~per=\1 ?1 ?1:unit=\1 "),
        Replace("⟦month:([^⟧]*)⟧", r" !month=\1 "),
        Replace("⟦loosemonth:([^⟧]*)⟧", r" ~month=\1 "),
        Replace(r"⟦roman:(\d+)([^⟧]*)⟧", r" ?\1 ~roman=\1\2 "),
        Replace("⟦mark:([^⟧]*)⟧", r" !result=\1 "),
        Replace("⟦result:([^⟧]*)⟧", r" ?result=\1 "),
        # The unit is an ordinal too.
        Replace("(⟦(?:loose)?unit:second⟧)", r"\1 ?2 "),
    ]
