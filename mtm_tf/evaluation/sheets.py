"""Blinded spreadsheets for the human evaluation of Soto (2018), section 4.3."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path

from mtm_tf.errors import MtmError
from mtm_tf.files import atomic, private_folder, require_unused, write_json

KEY_FILE = "key.json"
# Each column that a rater fills: its least and greatest value, and its meaning.
QUESTIONS = {
    "fluency": (
        1,
        5,
        "How well it reads, whatever the source says: 1 is gibberish, 5 is flawless.",
    ),
    "adequacy": (1, 5, "How much of the source's meaning it has: 1 is none, 5 is all."),
    "terms": (0, 99, "How many domain terms the source has."),
    "correct terms": (0, 99, "How many of those it translates correctly."),
    "rank": (1, 99, "1 for the best translation of this source, then 2, and so on. Ties are fine."),
}


def prepare_sheets(
    sources: Sequence[str],
    systems: Mapping[str, Sequence[str]],
    out: Path,
    raters: int = 2,
    items: int = 100,
    seed: int = 1,
    references: Sequence[str] | None = None,
) -> list[Path]:
    """Writes a workbook for each rater, all with the same sample of lines, and the key to them.

    Identical translations share a row, so that they cannot be rated differently.
    """
    for name, lines in {
        **systems,
        **({"The reference file": references} if references else {}),
    }.items():
        if len(lines) != len(sources):
            raise MtmError(f"{name} has {len(lines)} lines, but the source has {len(sources)}.")
    usable = [line for line, source in enumerate(sources) if source.strip()]
    if min(raters, items, len(usable)) < 1:
        raise MtmError("Rating needs a rater and a source line at least.")
    require_unused(out)
    # With the texts in the seed, sheets of another study have other ids and are refused.
    rng = random.Random(repr((seed, sources, systems)))
    chosen = rng.sample(usable, min(items, len(usable)))
    ids = iter(rng.sample(range(10**8), raters * len(chosen) * len(systems)))
    key, names = {}, [f"rater{number}.xlsx" for number in range(1, raters + 1)]
    with atomic(out) as draft:
        private_folder(draft)
        for name in names:
            groups = []
            for line in rng.sample(chosen, len(chosen)):
                authors: dict[str, list[str]] = {}
                for system in rng.sample(list(systems), len(systems)):
                    authors.setdefault(systems[system][line], []).append(system)
                shown = [sources[line], *([references[line]] if references else [])]
                rows = [[f"r{next(ids):08}", *shown, text] for text in authors]
                for (row_id, *_), wrote in zip(rows, authors.values(), strict=True):
                    key[row_id] = {"rater": name, "line": line + 1, "systems": sorted(wrote)}
                groups.append(rows)
            header = ["id", "source", *(["reference"] if references else []), "translation"]
            _write_workbook(draft / name, header, groups)
        write_json(draft / KEY_FILE, {"systems": list(systems), "rows": key})
    return [out / name for name in names]


def _write_workbook(path: Path, header: list[str], groups: list[list[list[str]]]) -> None:
    # Late, because other commands do not need it.
    from xlsxwriter import Workbook

    with Workbook(path) as book:
        sheet, bold = book.add_worksheet("Ratings"), book.add_format({"bold": True})
        shades = [
            book.add_format({"text_wrap": True, "valign": "top", "bg_color": colour, "border": 4})
            for colour in ("#FFFFFF", "#E8EEF7")
        ]
        sheet.write_row(0, 0, [*header, *QUESTIONS], bold)
        rows = [(row, shades[index % 2]) for index, group in enumerate(groups) for row in group]
        for number, (row, shade) in enumerate(rows, 1):
            sheet.write_row(number, len(header), [None] * len(QUESTIONS), shade)
            for column, text in enumerate(row):
                # As a string, so that text which starts with = is not a formula.
                if sheet.write_string(number, column, text, shade):
                    raise MtmError("A line is longer than a spreadsheet's cell can hold.")
        sheet.set_column(0, len(header) + len(QUESTIONS), 12)
        sheet.set_column(1, len(header) - 1, 55)
        sheet.freeze_panes(1, 0)
        guide = book.add_worksheet("Instructions")
        guide.set_column(0, 0, 14)
        for index, (name, (least, most, meaning)) in enumerate(QUESTIONS.items()):
            rule = {"validate": "integer", "criteria": "between", "minimum": least, "maximum": most}
            column = len(header) + index
            sheet.data_validation(1, column, len(rows), column, {**rule, "input_message": meaning})
            guide.write_row(index, 0, [name, meaning])
