"""Choosing features, a label and its classes."""

import dataclasses
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from bayeslab.data.tables import read_sheet, read_table, select
from bayeslab.errors import InputError

BIRDS = b"""id,kind,bill,wing,mass,ringed,site
1,tern,1.5,10,100,yes,north
2,gull,2.5,20,,no,south
3,Auk,3.5,NA,300,no,east
4,TERN,4.5,40,400,Yes,north
5,gull,5.5,50,500,,south
"""


def labelled(labels, **options):
    return read_table(("x,y\n" + "".join(f"{i}.5,{y}\n" for i, y in enumerate(labels))).encode(), **options)


def test_sheet_describes_the_file():
    sheet = read_sheet(BIRDS)
    assert (sheet.default_columns, sheet.default_label) == (("bill", "wing"), "ringed")
    assert (sheet.numeric, sheet.indexes, sheet.n_rows) == (("id", "bill", "wing", "mass"), ("id",), 5)
    assert (sheet.separator, sheet.encoding, sheet.header_row, sheet.decimal) == (",", "utf-8", 1, ".")
    assert sheet.values["kind"] == ("Auk", "gull", "tern")
    assert sheet.preview[1] == ("2", "gull", "2.5", "20", "", "no", "south")
    assert sheet.cells("wing") == ["10", "20", "NA", "40", "50"]
    assert sheet.columns_for("bill") == ("wing", "mass")


def test_only_the_chosen_columns_drop_rows():
    sheet = read_sheet(BIRDS)
    table = select(sheet)
    assert (table.X.tolist(), table.y.tolist()) == ([[1.5, 10], [2.5, 20], [4.5, 40]], [1, 0, 1])
    assert table.dropped == (4, 6)
    assert "Dropped 2 of 5 rows for a missing value: rows 4 and 6." in table.notes
    assert select(sheet, ["mass", 2], -2).dropped == (3, 6)


def test_one_class_against_the_rest_or_against_another():
    sheet = read_sheet(BIRDS)
    rest = select(sheet, ["bill"], "kind", positive="Tern")
    assert (rest.y.tolist(), rest.classes) == ([1, 0, 0, 1, 0], ("not tern", "tern"))
    pair = select(sheet, ["bill", "wing"], "kind", positive="gull", negative="tern")
    assert (pair.X[:, 0].tolist(), pair.y.tolist()) == ([1.5, 2.5, 4.5, 5.5], [0, 1, 0, 1])
    assert (pair.classes, pair.dropped) == (("tern", "gull"), ())


@pytest.mark.parametrize(
    ("zero", "one"),
    [
        *[("0", "1"), ("-1", "1"), ("2", "10"), ("FALSE", "True"), ("no", "YES"), ("nein", "ja"), ("-", "+")],
        *[
            ("apple", "Banana"),
            ("not fraud", "fraud"),
            ("unhealthy", "healthy"),
            ("None", "Mild"),
            ("m", "n"),
        ],
    ],
)
def test_class_one_is_the_natural_positive_and_can_be_swapped(zero, one):
    labels = [one, zero, zero.swapcase(), one.swapcase()]
    table = labelled(labels)
    assert (table.y.tolist(), table.classes) == ([1, 0, 0, 1], (zero, one))
    assert f"In “y”, class 1 is “{one}” and class 0 is “{zero}”." in table.notes
    for swapped in (labelled(labels, positive=zero), labelled(labels, negative=one)):
        assert (swapped.y.tolist(), swapped.classes) == ([0, 1, 1, 0], (one, zero))


def test_numeric_classes_are_compared_by_value():
    assert labelled(["1.0", "0", "+1", "-0.0"]).y.tolist() == [1, 0, 1, 0]
    assert labelled([1, 2, 3], positive=2).y.tolist() == [0, 1, 0]


def test_none_is_a_gap_beside_yes_and_no():
    assert labelled(["yes", "None", "no"]).dropped == (3,)


def test_probabilities_are_soft_labels():
    table = labelled([0.2, 1, "", 0.75])
    assert (table.y.tolist(), table.dropped) == ([0.2, 1, 0.75], (4,))
    assert read_sheet(b"x,p\n5,0.2\n6,0.9\n7,0").soft == ("p",)


@pytest.mark.parametrize(("label", "y"), [("1", 1), ("no", 0)])
def test_a_single_class(label, y):
    table = labelled([label] * 3)
    assert table.y.tolist() == [y] * 3
    assert f"Every row is in class {y}." in table.notes


def test_a_short_count_is_kept_when_it_is_needed_as_a_feature():
    assert read_table(b"hours,sleep,y\n1,7,0\n2,6,1\n3,8,1").columns == ("hours", "sleep")


def test_a_header_may_share_a_name_with_a_class_or_with_itself():
    table = read_table(b"x,x,spam\n5,2,ham\n3,4,spam\n7,1,spam")
    assert (table.columns, table.y.tolist()) == (("x", "x (2)"), [0, 1, 1])


@pytest.mark.parametrize("row", [0, 1, 3])
@pytest.mark.parametrize("cell", ["inf", "-Infinity", "1e999", "abc", "#DIV/0!"])
@pytest.mark.parametrize("classes", [("0", "1"), ("cat", "dog")])
def test_text_or_inf_is_reported_with_its_row_and_column(row, cell, classes):
    lines = [f"{cell if i == row else i + 0.5},{classes[i % 2]}" for i in range(4)]
    with pytest.raises(InputError, match=f"Row {row + 2}, column “x”: “{cell}” is not a"):
        read_table("\n".join(["x,y", *lines]).encode())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"label": "kind"}, "3 values: “Auk”, “gull” and “tern”. Choose the positive class"),
        ({"label": "kind", "positive": "owl"}, "no class “owl”"),
        ({"positive": "no", "negative": "NO"}, "both the positive and the negative"),
        ({"columns": ["beak"]}, "named “beak”. The columns are “id”"),
        ({"columns": [7]}, "from 0 to 6"),
        ({"columns": [1.5]}, "name or position"),
        ({"columns": []}, "at least one"),
        ({"columns": ["bill", 2]}, "twice"),
        ({"columns": ["ringed"]}, "both a feature and the label"),
        ({"columns": ["site"]}, "Row 2, column “site”"),
        ({"decimal": ";"}, "decimal must be"),
    ],
)
def test_bad_choices_name_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        read_table(BIRDS, **options)


def test_tables_cannot_be_changed():
    table = read_table(BIRDS)
    with pytest.raises(dataclasses.FrozenInstanceError):
        table.label = "other"
    with pytest.raises(ValueError, match="read-only"):
        table.X[0, 0] = 0


def test_paths_read_as_numpy_reads_them():
    path = Path(__file__).parents[2] / "reference" / "overlap.csv"
    table = read_table(str(path))
    np.testing.assert_array_equal(np.c_[table.X, table.y], np.loadtxt(path, delimiter=",", skiprows=1))
    with pytest.raises(InputError, match="Cannot open"):
        read_table(path.with_name("absent.csv"))


def test_reading_utf8_text_loads_no_heavy_library():
    code = (
        "import sys; from bayeslab.data.tables import read_table; read_table(b'x,y\\n5,0\\n3,1');"
        "print({'openpyxl', 'pandas', 'streamlit', 'plotly'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
