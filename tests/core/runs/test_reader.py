from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import surrolab as sl
from surrolab.core.runs.reading import read as read_text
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
        "Study 4, March,,\n,,\n p , T °C , soil,\n"
        "1.5, 300, clay ,\n\n1.25,310.25,none,\n2,1200,clay,\n,,\n",
        '# made by hand\n#  p  "T °C" soil\n'
        "  .15D+01  300  clay\n# redone\n 1.25 310.25 none\n2 1.2E3 clay\n",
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
        ('a,b\n"1,250",3\n"2,500",4\n', "decimal mark or separate thousands"),
        ("a\ty\n" + "1\t2\n" * 150 + "1,125\t2\n", "decimal mark or separate thousands"),
        (b"\x00\x01\x02\x81\x00\x00\x00", "not a text file"),
    ],
)
def test_what_cannot_be_read_is_named(read, content, message):
    with pytest.raises(sl.InputError, match=message):
        read(content)


@given(st.lists(st.tuples(*[st.floats(allow_nan=False)] * 2), min_size=1, max_size=8))
def test_written_numbers_come_back_exactly(rows):
    table = pd.DataFrame(rows, columns=["a", "b"])
    assert read_text(to_csv(table)).frame.equals(table)


def test_i2_decimal_commas(surrolab):
    Path("t.csv").write_bytes(
        "p;T;y\r\n1,5;300;2,5E-3\r\n1,250;310,25;-0,75\r\n".encode("utf-8-sig")
    )
    printed = surrolab("table", "t.csv")
    assert printed.out == "p,T,y\n1.5,300.0,0.0025\n1.25,310.25,-0.75\n"
    assert "separator: semicolon, decimal: comma" in printed.err


NUMBERS = {"a": [1.5, -2.0, 3.0], "b": [4.0, 5.0, 6.5]}


@pytest.mark.parametrize(
    "content",
    [
        "a,b\nmm,Nm\n1.5,4\n\ufeffa,b\nmm,Nm\n-2,5\n3,6.5\nSource: lab report,\n",
        "Model,Cantilever\n\na,b\n-,-\n1.5,4\n-2,5\n3,6.5\n",
        'TITLE = "x"\nVARIABLES = "a" "b"\nZONE I=3\n1.5 4\n-2 5\n3 6.5\nThe end\n',
        "# a, b\n1.5 4\n-2 5\n3 6.5\n",
        "a b\n1,5 4\n-2 5\n3 6,5\n",
        "a,b\r1.5,4\r-2,5\r3,6.5\r\x1a",
        "a,b\n1.5,4\na,b\n(2.0),5\n3,6.5\n",
        "a,b\n1.5,4\n#9,9\n2-,5\n3,6.5\n",
        "% a\tb\n% [m]\t[s]\n1.5\t4\n−2\t5\n3\t6.5\n",
        "| a | b |\n|---|---|\n| 1.5 | 4 |\n| -2 | 5 |\n| 3 | 6.5 |\n",
        "Code,FLOW 3\nRuns,3\n\na,b\n1.5,4\n-2,5\n3,6.5\n",
        "Inputs,Outputs\na,b\n1.5,4\n-2,5\n3,6.5\nEnd of file\n",
        'VARIABLES = "a" "b"\n1.5 4\n-2 5\n3 6.5\n',
        "a,b\n1.5%,4\n-2%,5\n3%,6.5\nMean,5.2\n",
    ],
)
def test_more_ways_to_write_one_table(read, content):
    assert read(content).to_dict("list") == NUMBERS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("y\n1,5\n2\n3,25\n", {"y": [1.5, 2, 3.25]}),
        (",0,1\n0,0.5,1.5\n1,2.5,3.5\n", {"row": [0, 1], "0": [0.5, 2.5], "1": [1.5, 3.5]}),
        ("k,10,20\n1,2,3\n4,5,6\n", {"k": [1, 4], "10": [2, 5], "20": [3, 6]}),
        ("run,y\n#1,5\n#2,6\n", {"run": ["#1", "#2"], "y": [5, 6]}),
        ('a,note\n1,"two\nlines"\n2,5" pipe\n', {"a": [1, 2], "note": ["two\nlines", '5" pipe']}),
        ("flow rate   p [bar]\n1 2\n3 4\n", {"flow rate": [1, 3], "p [bar]": [2, 4]}),
        ("in,,out,\nT,p,T,p\n1,2,3,4\n", {"in T": [1], "in p": [2], "out T": [3], "out p": [4]}),
        (
            "s,y\nSoft clay,1\nsoft  CLAY ,2\nsoft clay,3\nsoft clay,4\n",
            {"s": ["soft clay"] * 4, "y": [1, 2, 3, 4]},
        ),
        (
            "a,b,c\n1,fail,fail\n2,3,4\n5,6,7\n",
            {"a": [1, 2, 5], "b": ["fail", 3, 6], "c": ["fail", 4, 7]},
        ),
        ("1,2,fail\n2,3,4\n5,6,7\n", {"x1": [1, 2, 5], "x2": [2, 3, 6], "x3": ["fail", 4, 7]}),
        ("y\n" + "".join(f"{n}.0D-01\n" for n in range(8)), {"y": [n / 10 for n in range(8)]}),
        (
            "y,z\n" + "".join(f"{n}.5m,1\n" for n in range(8)),
            {"y": [n + 0.5 for n in range(8)], "z": [1] * 8},
        ),
        (
            "a,b,y\n1,1,failed\n2,3,4\n3,4,5\n",
            {"a": [1, 2, 3], "b": [1, 3, 4], "y": ["failed", 4, 5]},
        ),
        ("m,y\nsteel,bad\nalu,4\nsteel,5\n", {"m": ["steel", "alu", "steel"], "y": ["bad", 4, 5]}),
        ("# a y z\n1 nan nan\n2 3 4\n5 6 7\n", {"a": [1, 2, 5], "y": ["", 3, 6], "z": ["", 4, 7]}),
        (
            "bolt,y\n#10,1\nM6,2\n#8,3\nM8,4\n",
            {"bolt": ["#10", "M6", "#8", "M8"], "y": [1, 2, 3, 4]},
        ),
        ("a;y\n1;2\n#NV;3\n#¡VALOR!;4\n", {"a": [1, "", ""], "y": [2, 3, 4]}),
        ("%C,%Mn\n1,2\n3,4\n", {"%C": [1, 3], "%Mn": [2, 4]}),
        ("load case\ty\nLC 1\t2\nLC 2\t4\n", {"load case": ["LC 1", "LC 2"], "y": [2, 4]}),
        ("a b\n1 200\n2 300\n", {"a": [1, 2], "b": [200, 300]}),
        ("run,y\nr1,3\nr2,5\nMean,4\nMin,3\nMax,5\n", {"run": ["r1", "r2"], "y": [3, 5]}),
        ("run,y\nnominal,4\nmin,3\nmax,5\n", {"run": ["nominal", "min", "max"], "y": [4, 3, 5]}),
        ("Inputs,,Outputs\nm,L,y\n1,2,3\n2,3,4\n", {"m": [1, 2], "L": [2, 3], "y": [3, 4]}),
        ("m,L,t\n1,2,3\n2,3,4\n", {"m": [1, 2], "L": [2, 3], "t": [3, 4]}),
        ("Date,2024,\nrun,a,y\nr1,1,2\nr2,3,4\n", {"run": ["r1", "r2"], "a": [1, 3], "y": [2, 4]}),
        ("model,error\nA,1\nB,2\n", {"model": ["A", "B"], "error": [1, 2]}),
        (",0,1\n0,1,2\n1,4,5\n", {"row": [0, 1], "0": [1, 4], "1": [2, 5]}),
        ("0 1\n1 2.5\n2 7.5\n", {"x1": [0, 1, 2], "x2": [1, 2.5, 7.5]}),
        ("cost,F\n$5.00,5 kN\n$7.50,7 kN\n", {"cost": [5, 7.5], "F": [5, 7]}),
        ("y\nNaN\n1.5\nNaN\n2.5\n", {"y": ["", 1.5, "", 2.5]}),
        ("ion,y\nNa,1\nK,2\nNA,3\n", {"ion": ["Na", "K", ""], "y": [1, 2, 3]}),
        ('"a" "b"\n"3" 1.5 2\n"7" 2.5 3\n', {"row": [3, 7], "a": [1.5, 2.5], "b": [2, 3]}),
        ("Na,Nd\n1,2\n2,3\n", {"Na": [1, 2], "Nd": [2, 3]}),
        ("0,1,2\n0.5,1,3\n0.4,5,6\n", {"0": [0.5, 0.4], "1": [1, 5], "2": [3, 6]}),
        ("a b\n1 2\n#N/A 3\n--- 4\n5 6\n", {"a": [1, "", "", 5], "b": [2, 3, 4, 6]}),
        ("s,y\n+,1\n-,2\n", {"s": ["+", "-"], "y": [1, 2]}),
    ],
)
def test_tables_that_are_easily_misread(read, content, expected):
    assert read(content).astype(object).fillna("").to_dict("list") == expected


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        ("a;y\n0.5;1,250\n0.7;2,375\n", "'1,250' was read as 1250"),
        ("mat,100,200\nsteel,2.5,3.5\nalu,3.5,4.5\n", "Line 1 was taken as a run"),
        ("# a b\n# by solver\n1 2\n2 3\n", "Line 2 was taken as the header"),
        ("Model,Beam\nL,h\n1,2\n2,3\n", "Line 2 was taken as units"),
        ("a,b\n1,2\n#3,4\n5,6\n", "marked as comments: 1 run"),
    ],
)
def test_a_guess_is_never_silent(read, content, notice):
    with pytest.warns(sl.Notice, match=notice):
        read(content)


def test_options_settle_what_a_file_leaves_open(tmp_path):
    (path := tmp_path / "t.txt").write_text("# three runs\n1;2\n1.250;750\n2.500;900\n")
    with pytest.raises(sl.InputError, match="Set 'decimal'"):
        sl.read_table(path)
    found = sl.read_table(path, decimal=",", skip=1, header=True)
    assert found.to_dict("list") == {"1": [1250, 2500], "2": [750, 900]}


def test_faults_far_down_a_long_file_are_found(read):
    lines = ["a,b", *(f"{row}.5,{row}" for row in range(300_000))]
    assert read("\n".join([*lines, "1.0D+02,****"])).iloc[-1].fillna(0).to_list() == [100, 0]
    with pytest.raises(sl.InputError, match="Line 300002 has 1 cell "):
        read("\n".join([*lines, "7"]))


@st.composite
def tables_in_dialects(draw):
    """A table, and the bytes of it as some program or person might save it."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, width = draw(st.integers(3, 150)), draw(st.integers(2, 6))
    table = pd.DataFrame(rng.standard_normal((rows, width)) * 10.0 ** rng.integers(-8, 8, width))
    table.columns = ["débit", "T_in", "p2.76", "kd", "head", "Größe"][:width]
    if draw(st.booleans()):
        table.insert(draw(st.integers(0, width)), "soil", rng.choice(["clay", "fine sand"], rows))
    if draw(st.booleans()):
        table.iloc[draw(st.integers(0, rows - 1)), table.columns.get_loc("T_in")] = np.nan

    separator, decimal = (
        draw(st.sampled_from([",", ", ", ";", "\t", "|", "   "])),
        draw(st.sampled_from(".,")),
    )
    missing, exponent = (
        draw(st.sampled_from(["NA", "nan", "#N/A", "*****"])),
        draw(st.sampled_from("eED")),
    )
    quote_all = draw(st.booleans())

    def line(cells):
        texts = [
            each
            if isinstance(each, str)
            else missing
            if np.isnan(each)
            else repr(each).replace(".", decimal).replace("e", exponent)
            for each in cells
        ]
        return separator.join(
            f'"{each}"' if quote_all or separator[0] in each else each for each in texts
        )

    title = draw(
        st.sampled_from(
            [
                [],
                ["What came out of the runs that we made in March"],
                ["# solver 4.2", "# 2 cores", ""],
            ]
        )
    )
    marker, has_header = draw(st.sampled_from(["", "", "# ", "%"])), draw(st.booleans())
    head = [*title, marker + line(table.columns)] * has_header
    head += [line(["[m/s]"] * table.shape[1])] * (has_header and not marker and draw(st.booleans()))
    body = [line(row) for row in table.itertuples(index=False)]
    body.insert(draw(st.integers(0, rows)), "")
    text = draw(st.sampled_from(["\n", "\r\n"])).join(head + body)
    if not has_header:
        table.columns = [f"x{number + 1}" for number in range(table.shape[1])]
    return table, text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


@settings(max_examples=300)
@given(tables_in_dialects())
def test_every_dialect_reads_back(tmp_path_factory, example):
    table, content = example
    (path := tmp_path_factory.getbasetemp() / "dialect.txt").write_bytes(content)
    pd.testing.assert_frame_equal(sl.read_table(path), table, check_exact=True)


@pytest.mark.parametrize(
    ("name", "shape", "column", "first"),
    [
        ("dakota_annotated.dat", (47, 12), "mass", 2.893518519),
        ("dakota_header_only.dat", (50, 4), "x", -2.508275679),
        ("uranie.dat", (4, 2), "nb_simu", 550),
        ("openturns_semicolon.csv", (225, 2), "diff", 28.3443822),
        ("french_latin1.csv", (149, 6), "Prévision modèle", 7.710814656),
        ("r_write_table.txt", (32, 12), "mpg", 21),
        ("salib_params.txt", (3, 3), "x2", -3.14159265359),
        ("salib_samples.txt", (400, 3), "x1", -0.34906585),
        ("salib_outputs.txt", (400, 1), "x1", -3.6736072517395426),
        ("fortran_d_exponent.dat", (8, 4), "x1", -0.6),
        ("ansys_design_points.csv", (1, 12), "P1", 10),
    ],
)
def test_files_of_other_tools(shared_data, name, shape, column, first):
    table = sl.read_table(shared_data / "formats" / name)
    assert (table.shape, table[column][0]) == (shape, first)


def test_a_log_of_several_tables(shared_data):
    path = shared_data / "formats" / "ansys_design_point_log.csv"
    with pytest.raises(sl.InputError, match=r"more than one table.*'skip' to 22"):
        sl.read_table(path)
    assert sl.read_table(path, skip=22).shape == (49, 12)


@pytest.mark.parametrize(
    ("above", "last", "expected"),
    [
        (b"", b"1,sand,2\n\n", [1, "sand", 2]),
        (b'Runs of the 5" pipe\n\n', b"1,sand,\n", [1, "sand", 0]),
        (b"", b"1.0D0,bl\xe9,****\n#2,old,3", [1, "blé", 0]),
    ],
)
def test_a_long_file_reads_like_a_short_one(read, above, last, expected):
    table = read(above + b"a,soil,b\n" + b"0.123456789,clay,7.5\n" * 300_000 + last)
    assert (len(table), table.iloc[-1].fillna(0).to_list()) == (300_001, expected)
