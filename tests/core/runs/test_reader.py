import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import surrolab as sl
from surrolab.core.runs.reader import parse_table
from surrolab.core.runs.writer import to_csv

CLEAN = pd.DataFrame(
    {"p": [1.5, 1.25, 2.0], "T °C": [300, 310.25, 1200], "soil": ["clay", "none", "clay"]}
)


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "t.csv").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return sl.read_table(tmp_path / "t.csv")

    return read


@pytest.mark.parametrize(
    "content",
    [
        "p,T °C,soil\n1.5,300,clay\n1.25,310.25,none\n2,1200,clay",
        "p;T °C;soil\r\n1,5;300;clay\r\n1,250;310,25;none\r\n2;1.200,0;clay\r\n".encode("cp1252"),
        "p\tT °C\tsoil\n1.5\t300\tclay\n1.25\t310.25\tnone\n2\t1,200.0\tclay\n".encode("utf-16"),
        "sep=|\np|T °C|soil\n1.5|300|clay\n1.25|310.25|none\n2|1 200|clay\n".encode("utf-8-sig"),
        "Study 4, March,,\n,,\n p , T °C , soil,\n1.5, 300, clay ,\n\n1.25,310.25,none,\n2,1200,clay,\n,,\n",
        '# made by hand\n#  p  "T °C" soil\n  .15D+01  300  clay\n# redone\n 1.25 310.25 none\n2 1.2E3 clay\n',
        '"p","T °C","soil"\n"1,5","300","clay"\n"1,25","310,25","none"\n"2","1200","clay"\n',
        "p,T °C,soil\nbar,[°C],-\n1.5,300,clay\n1.25,310.25,none\n2,1200,clay\n",
    ],
)
def test_a_file_as_people_save_it_equals_a_clean_one(read, content):
    pd.testing.assert_frame_equal(read(content), CLEAN)


def test_units_row_names_and_no_header(read):
    assert read("a,b\n(m/s),\n1,2\n3,4\n").attrs["units"] == {"a": "m/s"}
    assert list(read('"a","b"\n"r 1",1,2\n"r 2",3,4\n')) == ["row", "a", "b"]
    assert read("1 2\n3 4\n").to_dict("list") == {"x1": [1, 3], "x2": [2, 4]}


@pytest.mark.parametrize("cell", ["", "NA", "n/a", "NaN", "#N/A", "#DIV/0!", "*****", "-", "None"])
def test_spellings_of_missing(read, cell):
    table = read(f"a,b\n{cell},1\n2,{cell}\n3,3\n")
    assert np.isnan(table.to_numpy()).tolist() == [[True, False], [False, True], [False, False]]


def test_i1_fortran_numbers(read):
    found = read("y\n0.3141593-112\n-2.5+101\n1.25D+03\n.5E-02\n")["y"].to_list()
    assert found == pytest.approx([3.141593e-113, -2.5e101, 1250, 0.005], rel=1e-15, abs=0)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no runs"),
        ("a,a\n1,2\n", "2 columns are named 'a'"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Line 3 has 2 cells"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3 has 3 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "both as separators and as decimal marks"),
        ("a;b\n1.5;2.5\n3.5;4,5\n", "Column 'b', row 2: '4,5' does not fit"),
        ('a,b\n"1,250",3\n"2,500",4\n', "decimal comma or a thousands separator"),
        (b"\x00\x01\x02\x81\x00\x00\x00", "not a text file"),
    ],
)
def test_what_cannot_be_read_is_named(read, content, message):
    with pytest.raises(sl.InputError, match=message):
        read(content)


@given(st.lists(st.tuples(*[st.floats(allow_nan=False)] * 2), min_size=1, max_size=8))
def test_written_numbers_come_back_exactly(rows):
    table = pd.DataFrame(rows, columns=["a", "b"])
    assert parse_table(to_csv(table)).equals(table)
