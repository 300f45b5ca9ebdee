import csv
import json
from pathlib import Path

import openpyxl
import pytest

from mtm_tf import MtmError
from mtm_tf.cli.main import main
from mtm_tf.evaluation.ratings import krippendorff_alpha, score_sheets
from mtm_tf.formats.writing import write_lines

KEY = Path("study/key.json")


@pytest.fixture
def books(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines("source", [f"=1+{n}" for n in range(30)])
    write_lines("alpha", [f"good {n}" for n in range(30)])
    write_lines("beta", [f"good {n}" if n < 6 else f"bad {n}" for n in range(30)])
    main(["rate", "prepare", "--source=source", "--hypotheses", "alpha", "beta", "--out=study"])
    return [openpyxl.load_workbook(f"study/rater{n}.xlsx") for n in (1, 2)]


def fill(book):
    for _, _, translation, *answers in book.active.iter_rows(min_row=2):
        values = (5, 4, 2, 2, 1) if "good" in translation.value else (2, 1, 2, 1, None)
        for cell, value in zip(answers, values, strict=True):
            cell.value = value
    return book


def test_sheets_are_blind_shuffled_and_hold_text_as_text(books):
    first, second = ([row[1:3] for row in book.active.values][1:] for book in books)
    assert sorted(first) == sorted(second) != first != second
    assert len(first) == 6 + 2 * 24
    assert {dict(first)[f"=1+{n}"].split()[0] for n in range(6, 30)} == {"good", "bad"}
    assert books[0].active["B2"].data_type == "s"
    assert "alpha" not in str([list(sheet.values) for sheet in books[0]])
    assert "good" not in KEY.read_text()


def test_scores_come_from_a_workbook_and_a_sorted_csv_file(books, capsys):
    fill(books[0]).save("one.xlsx")
    header, *rows = fill(books[1]).active.values
    with Path("two.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *sorted(rows)])
    arguments = ["rate", "score", f"--key={KEY}", "--sheets", "one.xlsx", "two.csv"]
    main([*arguments, "--json"])
    results = json.loads(capsys.readouterr().out)
    beta = results["systems"]["beta"]
    assert [score["value"] for score in beta.values()] == pytest.approx([2.6, 1.6, 60, 20])
    assert beta["best"]["margin"] == pytest.approx(196 * (0.16 / 30) ** 0.5, rel=0.15)
    assert results["systems"]["alpha"]["best"] == {"value": 100, "margin": 0}
    assert set(results["agreement"].values()) == {1}
    main(arguments)
    assert "| alpha     | 5.00 ± 0.00" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("cell", "value", "cause"),
    [("D3", 6, "fluency must be"), ("G3", 3, "cannot be more"), ("A3", "r1", "not in the key")],
)
def test_a_slip_is_named_by_its_line(books, cell, value, cause):
    fill(books[0]).active[cell] = value
    books[0].save("one.xlsx")
    with pytest.raises(MtmError, match=f"one.xlsx, line 3: .*{cause}"):
        score_sheets(KEY, ["one.xlsx"])


def test_one_sheet_cannot_count_as_two_raters(books):
    fill(books[0]).save("one.xlsx")
    with pytest.raises(MtmError, match="rated twice"):
        score_sheets(KEY, ["one.xlsx", "one.xlsx"])


def test_alpha_is_its_definition_over_all_pairs():
    units = [[1, 1, 2], [2, 3], [4, 5, 5, 3], [1], [2, 2]]
    shared = [unit for unit in units if len(unit) > 1]
    values = [value for unit in shared for value in unit]

    def disagreement(each):
        return sum((a - b) ** 2 for a in each for b in each) / (len(each) - 1)

    expected = 1 - sum(map(disagreement, shared)) / disagreement(values)
    assert krippendorff_alpha(units) == pytest.approx(expected)
    assert krippendorff_alpha([[1], [2]]) is None
