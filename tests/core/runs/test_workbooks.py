"""Workbooks and arrays, written by other libraries than those that read them."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt

import surrolab as sl

ROWS = [["Study 4"], [], ["", "p", "soil", "y"], ["", "[bar]", "", "[m]"]]
ROWS += [["", 1.5, "clay", 2], ["", "2,5", "Clay ", "n/a"], [], ["", 3, "clay", 0.25]]
CLEAN = pd.DataFrame({"p": [1.5, 2.5, 3], "soil": "clay", "y": [2, np.nan, 0.25]})


def write(path, sheets):
    if path.suffix == ".xls":
        book = xlwt.Workbook()
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for at, row in enumerate(rows):
                for column, cell in enumerate(row):
                    sheet.write(at, column, cell)
        book.save(path)
    else:
        with pd.ExcelWriter(path, engine="odf" if path.suffix == ".ods" else "openpyxl") as book:
            for name, rows in sheets.items():
                pd.DataFrame(map(pd.Series, rows)).to_excel(
                    book, sheet_name=name, header=False, index=False
                )
    return path


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_sheets(tmp_path, suffix):
    sheets = {"Notes": [["Read me", 1]], "Runs": [*ROWS, ["", 4, "clay", 1]], "Old": ROWS}
    path = write(tmp_path / f"book.{suffix}", sheets)
    with pytest.warns(sl.Notice, match="The sheet 'Runs' was read. For 'Notes' and 'Old'"):
        assert len(sl.read_table(path)) == 4
    for sheet in ("old", 3):
        pd.testing.assert_frame_equal(table := sl.read_table(path, sheet=sheet), CLEAN)
        assert table.attrs["units"] == {"p": "bar", "y": "m"}
    with pytest.raises(sl.InputError, match="Did you mean 'Runs'"):
        sl.read_table(path, sheet="Run")


def test_arrays(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, np.array([[1, 2], [3, 4]], dtype=">f4"))
    assert sl.read_table(path).to_dict("list") == {"x1": [1, 3], "x2": [2, 4]}
    np.save(path, np.array([(1.5, "clay")], dtype=[("p", float), ("soil", "U9")]))
    assert sl.read_table(path).to_dict("list") == {"p": [1.5], "soil": ["clay"]}
    for array, message in ((np.zeros((2, 2, 2, 2)), "shape"), ([1j], "real"), ([print], "objects")):
        np.save(path, array)
        with pytest.raises(sl.InputError, match=message):
            sl.read_table(path)


def test_a_workbook_that_is_cut_short(tmp_path):
    path = write(tmp_path / "book.xlsx", {"Runs": ROWS})
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(sl.InputError, match="workbook cannot be read"):
        sl.read_table(path)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
def test_written_tables_keep_every_digit_and_their_text(tmp_path, suffix):
    values = np.random.default_rng(0).standard_normal(200) * 10.0 ** np.linspace(-300, 300, 200)
    values[:2] = np.nan, np.inf
    table = pd.DataFrame({"=y": values, "note": ["=1+1", "@x", "-a b", 'é, "q"'] * 50})
    sl.write_table(table, path := tmp_path / f"t.{suffix}")
    pd.testing.assert_frame_equal(sl.read_table(path), table, check_exact=True)
    if suffix == "xlsx":
        cells = [cell for row in openpyxl.load_workbook(path).active for cell in row]
        assert {cell.data_type for cell in cells} == {"s", "n"}
    else:
        assert "'=1+1" in path.read_text(encoding="utf-8")
