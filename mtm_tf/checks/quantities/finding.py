"""The rules that find quantities in a text.

They put words in ‹›, digits in ⟨⟩, a known word or sign in `⟦meaning¦as written⟧`, and each
quantity in «». What the words around a quantity say of it is copied into it, with nothing written.
"""

# ruff: noqa: RUF002

from mtm_tf.checks.quantities import units
from mtm_tf.checks.quantities.conventions import Conventions
from mtm_tf.checks.quantities.vocabulary import DIGITS, WORD, meanings, spelled
from mtm_tf.text.rewriting import LookUp, Replace, Rule, any_of


def token(kinds: str, value: str = "[^¦]*") -> str:
    return f"⟦(?:{kinds}):(?:{value})¦[^⟧]*⟧"


def value_of(kinds: str) -> str:
    """A token, with its value as a group."""
    return f"⟦(?:{kinds}):([^¦]*)¦[^⟧]*⟧"


# Gives back the text as it was written.
AS_WRITTEN = Replace("⟦[^¦]*¦|[⟧‹›⟨⟩]", "")

_UNITS = "unit|looseunit|symbol|loosesymbol"
_WORD, _DIGITS, _ANY_TOKEN = "‹[^›]*›", "⟨[^⟩]*⟩", "⟦[^⟧]*⟧"
_PLAIN = f"{_DIGITS}(?:[.,'’´٫٬]{_DIGITS})*"
_NUMBER = rf"(?:⟨\pN{{1,3}}⟩(?: ⟨\pN{{3}}⟩)+(?:[.,]{_DIGITS})?|{_PLAIN})"
# 96/55, 12:30 and 1-0-1 mean something else in another order. A range, 3-4, is two numbers.
_CHAIN = rf"(?:(?:[-–]{_PLAIN}){{2,}}|(?:(?:[/:]|\^[-−]?|⁻|{token('colon')}){_PLAIN})+)?"
_PER = f"(?:/ *|{token('per')} +){token(f'{_UNITS}|rate|looserate')}"
# It opens a quantity with digits or with a number in words.
_COUNTED = f"«(?:{token('sign|before|minus|point|code')} *)*(?:⟨|⟦(?:loose)?number)"


def finding_rules(conventions: Conventions, strict: bool) -> list[Rule]:
    return [
        Replace(f"({WORD})", r"‹\1›"),
        Replace(f"({DIGITS})", r"⟨\1⟩"),
        *_known_words(conventions, strict),
        *_prefixes(conventions),
        Replace(f"({_quantity(conventions)}|{_PER}|{_ANY_TOKEN})", r"«\1»"),
        *_shared_units(conventions),
        *_context(),
        *_doubts(conventions),
    ]


def _known_words(conventions: Conventions, strict: bool) -> list[Rule]:
    entries = meanings(conventions, strict)
    stems = {form for form in entries if form.count("‹") > form.count("›")}
    whole = any_of(form.lower() for form in entries.keys() - stems)
    inflected = f"|(({any_of(stems)}){conventions.language.ending}›)" if stems else "|((⟦))"
    counted = f"((?:⟩|{token('number')})[ -]?)⟦(?:loose)?rate:([^¦]*)¦([^⟧]*)⟧"
    # "Daily" after 8 is "every 8 days".
    as_unit = Replace(counted, r"\1⟦unit:\2¦\3⟧⟦mayberate:\2¦⟧")
    return [
        Replace(f"(?i)({whole}){inflected}", r"⟦§\1\3§¦\1\2⟧"),
        LookUp(entries),
        # What only looked like a symbol, being in another case, is a word again.
        Replace("⟦¦([^⟧]*)⟧", r"\1"),
        *([as_unit] if conventions.language.inflects_numbers else []),
        # The l of l'homme.
        Replace(f"⟦(?:loose)?symbol:[^¦]*¦({_WORD})⟧(['’][‹⟦])", r"\1\2"),
    ]


def _prefixes(conventions: Conventions) -> list[Rule]:
    """What stands before a number and belongs to it."""
    prefix = f"⟦(?:symbol|unit):({'|'.join(units.PREFIXES)})¦"
    symbol = f"⟦symbol:({'|'.join(units.PREFIXES)})¦"
    spaced = [Replace(r"(^|[^⟩])⟦(?:symbol|unit):%¦([^⟧]*⟧ [⟨⟦])", r"\1⟦before:%¦\2")]
    return [
        # In SatO2 %87 the sign belongs to the second number.
        Replace(f"(^|[^⟩]){prefix}([^⟧]*⟧⟨)", r"\1⟦before:\2¦\3"),
        Replace(f"((?:^|[^⟩⟧ ]|¦{_WORD}⟧ ) *){symbol}([^⟧]*⟧ ⟨)", r"\1⟦before:\2¦\3"),
        *(spaced if conventions.percent_first else []),
        # $5m is no length.
        Replace(f"({token('before', '[a-z]+')} ?{_PLAIN} ?)⟦symbol:m¦", r"\1⟦scale:6¦"),
        Replace(f"({token('before', '[a-z]+')} ?{_PLAIN})(‹[kK]›)", r"\1⟦scale:3¦\2⟧"),
        Replace(r"(⟨\pN\pN?⟩)⟦symbol:hour¦(‹h›)⟧(⟨\pN\pN⟩)", r"\1⟦colon:¦\2⟧\3"),
        # The x of 4x3cm is no code.
        Replace("‹([xX])›⟨", r"\1⟨"),
        Replace("(?:‹([^›]*)›|⟦(?:[^b]|b[^e])[^¦]*¦‹([^›h]|[^›]{2,})›⟧)⟨", r"⟦code:\1\2¦\1\2⟧⟨"),
        Replace(rf"(^|[ (=:]|{token('sign')})\.⟨", r"\1⟦point:¦.⟧⟨"),
        Replace(
            rf"((?:^|[^⟩ ]) +|^|[(\[=:;]|{token('sign|before')})([-–−])(⟨|⟦point|⟦before)",
            r"\1⟦minus:¦\2⟧\3",
        ),
        Replace("(⟩ +|[›⟧,])−⟨", r"\1⟦minus:¦−⟧⟨"),
    ]


def _quantity(conventions: Conventions) -> str:
    words = conventions.language.number_words
    link = f"(?:{_phrases(words.unit_links)} ?)?" if words and words.unit_links else ""
    before = f"(?:{token('sign|before|minus|point')} *){{0,3}}"
    digits = f"(?:{token('code')}{_PLAIN}|{before}{_NUMBER}){_CHAIN}"
    scales = f"(?:[ -]?{token('scale')}){{1,3}}"
    in_words = f"{before}{token('number|loosenumber')}"
    unit = f"[ -]*{token(_UNITS)}"
    return (
        f"(?:(?:{digits}|{in_words})(?:{scales}(?: {link}{token(_UNITS)}|{unit})?|{unit})?"
        f"|{token('scale')}(?:{scales})?(?: {link}{token(_UNITS)})?)"
        f"(?: *{_PER}){{0,3}}(?: ?{token('clock')})?"
    )


def _shared_units(conventions: Conventions) -> list[Rule]:
    """A unit that stands apart from its number may be its unit."""
    words = conventions.language.number_words
    link = "-|–|" + (_phrases(words.range_links) if words else "-")
    ending = f"(?:-?{_WORD})?" if conventions.language.inflects_numbers else ""
    between = f"{ending} ?(?:{link}| ) ?" if ending else f" ?(?:{link}) ?"
    lone = f"«{value_of('unit|looseunit|symbol|looserate|rate')}»"
    rules: list[Rule] = [
        # 5-10 mg, and %5-10.
        Replace(f"⟩»({between}«[^»]*?{value_of(f'{_UNITS}|before')})", r"⟩⟦near:\2¦⟧»\1"),
        Replace(f"({value_of('before')}[^»]*»{between}«[^»]*)»", r"\1⟦near:\2¦⟧»"),
        # 3 long days, the 20th week, and week 20.
        Replace(rf"»(\.?{_WORD}\.?|\.)?((?:[ -]{_WORD}){{0,2}}[ -]{lone})", r"⟦near:\3¦⟧»\1\2"),
        Replace(f"({lone} {_COUNTED}[^»]*)»", r"\1⟦near:\2¦⟧»"),
    ]
    if conventions.language.inflects_numbers:
        # "One" follows its noun.
        unit = "«(⟦(?:loose)?unit:[^⟧]*⟧)» «(⟦loosenumber:1¦[^⟧]*⟧)"
        rules.append(Replace(unit, r"«\1 \2"))
    return rules


def _context() -> list[Rule]:
    return [
        Replace(f"(«{value_of('compare')}» {_COUNTED}[^»]*)»", r"\1⟦said:\2¦⟧»"),
        Replace(f"»((?:-?{_WORD})?(?: {_WORD})? «{value_of('compareafter')})", r"⟦said:\2¦⟧»\1"),
        Replace(f"»( «{value_of('period')})", r"⟦when:\2¦⟧»\1"),
        Replace(f"(«{value_of('periodbefore')}» «[^»]*)»", r"\1⟦when:\2¦⟧»"),
        # 5 mg a day.
        Replace(f"({token('symbol')}» «⟦)looserate", r"\1rate"),
        Replace(r"⟩((?:⟦near[^⟧]*⟧)?»( ?[-–] ?«⟨(\d+)⟩))", r"⟩⟦to:\3¦⟧\1"),
        # Hb 11.2 may be written Hb11.2.
        Replace("(‹([^›]{1,6})›[ -]«⟨[^»]*)»", r"\1⟦after:\2¦⟧»"),
        # The a of pT1a, and the s of 1990s.
        Replace("(«⟦code[^»]*⟩)»(‹([a-dA-D])›|«⟦[^¦]*¦‹([a-dA-D])›⟧»)", r"\1⟦tail:\3\4¦⟧»\2"),
        Replace(r"(«⟨(?:19|20)\d0⟩)(⟦loosesymbol:second|»‹er)", r"\1⟦decade:¦⟧\2"),
        # HER2+, and Rh-.
        Replace(r"(⟩»|‹\p{Lu}[^›]{0,2}›)(\+|[-−])($|[.,;)] |[.,;)]$)", r"\1«⟦mark:\2¦\2⟧»\3"),
        Replace(r"(⟩»|‹\p{Lu}[^›]{0,2}›)\+( ‹)", r"\1«⟦mark:+¦+⟧»\2"),
        Replace("(«⟦code[^»]*⟩»)([-−])( ‹)", r"\1«⟦mark:-¦\2⟧»\3"),
    ]


def _doubts(conventions: Conventions) -> list[Rule]:
    """Marks the numbers and dates that can be read in two ways."""
    three_places = r"(«(?:⟦[^⟧]*⟧ *)*⟨[1-9]\d{0,2}⟩MARK⟨PLACES⟩)([ ⟦»])"
    doubt = r"\1⟦doubt:¦⟧\2"
    if conventions.decimal in (".", ","):
        # 1.020 is a thousand and twenty, unless the writer puts that mark before decimals too.
        mark = "[.]" if conventions.decimal == "," else ","
        not_round = r"(?:[1-9]\d\d|\d[1-9]\d|\d\d[1-9])"
        pattern = three_places.replace("MARK", mark).replace("PLACES", not_round)
        decimal = rf"«⟨\d+⟩{mark}⟨\d\d?⟩(?:»|⟦(?:after|near|to|said)| *⟦symbol)"
        rules: list[Rule] = [Replace(pattern, doubt, only_if=decimal)]
    else:
        rules = [Replace(three_places.replace("MARK", "[.,]").replace("PLACES", r"\d{3}"), doubt)]
    month = "⟨(?:0?[1-9]|1[0-2])⟩"
    if not conventions.date_order:
        rules.append(Replace(rf"(«{month}[-/.]{month}[-/.]⟨\d{{4}}⟩)([⟦»])", doubt))
        rules.append(Replace(rf"(«{month}/{month}/⟨\d\d⟩)([⟦»])", doubt))
        same = "|".join(f"«⟨0?{n}⟩[-/.]⟨0?{n}⟩" for n in range(1, 13))
        rules.append(Replace(f"((?:{same})[-/.]{_DIGITS})⟦doubt:¦⟧", r"\1"))
    if conventions.date_order in ("", "ymd"):
        # Where the year comes first, people who learnt another language put it last.
        day = r"⟨(?:[0-2]\d|3[01])⟩"
        rules.append(Replace(rf"(«{day}/{month}/{day})(»|⟦[^d])", doubt, only_if="⟩/⟨"))
    return rules


def _phrases(listed: str) -> str:
    """A pattern for these words, whether or not they are known as something else."""
    forms = any_of(spelled(form) for form in listed.split("|"))
    return f"(?:{forms}|«⟦[^¦]*¦{forms}⟧»)"
