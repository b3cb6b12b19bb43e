"""Finding the outputs in a run's files."""

from pathlib import Path

import pytest

import surrolab as sl

LOG = """\
step 1  residual = 0.5
step 2  residual = 0.25
 low_cutoff          =  7
 cutoff              =  1.591549e+03
Total mass ........ 12.5 kg.
forces: 1.5-2.5  NaN 4.0E+00
   TIME     HEAD
   ----     ----
   10.0     22.75
Température: −3.5°C
"""
TABLE = "time,near,far\n0,0,1\n10,4,3\n30,2,8\n"
JSON = '{"wells": [{"peak": 1.5}, {"peak": null}], "a.b": {"c": 7}, "curve": [3, 4], "name": "x"}'


@pytest.fixture
def read(scratch):
    def outputs(content, rule, encoding="utf-8"):
        Path("given").write_bytes(content.encode(encoding))
        Path("s.toml").write_text(
            "[inputs]\nx = 1\n[simulator]\nfiles = ['given']\ncommand = 'cp given out'\n"
            f"[outputs]\ny = {{ file = 'out'{rule and ','} {rule} }}",
            encoding="utf-8",
        )
        trial = sl.trial_run("s.toml")
        return trial["reason"] or trial.filter(regex="^y").to_dict()

    return outputs


@pytest.mark.parametrize(
    ("content", "rule", "expected"),
    [
        (LOG, "after = 'cutoff ='", 1591.549),
        (LOG, "after = 'Total mass'", 12.5),
        (LOG, "after = 'residual', occurrence = 'last'", 0.25),
        (LOG, "after = 'residual=', occurrence = 'first'", "does not hold"),
        (LOG, "after = 'step', occurrence = 2", 2),
        (LOG, "after = 'residual'", "2 times (line 1 and 2): set occurrence"),
        (LOG, "after = 'forces', skip = 1", -2.5),
        (LOG, "after = 'forces', skip = 2", "out, line 6: 'NaN' is not a number"),
        (LOG, "after = 'forces', skip = 3", 4),
        (LOG, "after = 'HEAD', below = 2, skip = 1", 22.75),
        (LOG, "after = 'HEAD'", "line 7: no number follows"),
        (LOG, "after = 'Température'", -3.5),
        (LOG, r"regex = 'mass \.+ (\S+)'", 12.5),
        (LOG, r"regex = '^step 2.*= (.*)$'", 0.25),
        (LOG, r"regex = '(\w+) mass'", "line 5: 'Total' is not a number"),
        ("\n  42\n", "", 42),
        ("y = 0.3141593-112", "after = 'y'", 3.141593e-113),
        ("y = -2.5+101", "after = 'y'", -2.5e101),
        ("y = 1.25D+03", "after = 'y'", 1250),
        ("y = .5E-02", "after = 'y'", 0.005),
        ("y = 1.5,2.5", "after = 'y'", 1.5),
        ("y = 1,5", "after = 'y'", "may hold a decimal comma"),
        ("y = 1.234,5", "after = 'y'", "may hold a decimal comma"),
        ("y = 1,5", "after = 'y', decimal = 'comma'", 1.5),
        ("y = 1,5", "after = 'y', decimal = 'point'", 1),
        ("y = 1,234.5", "after = 'y', decimal = 'point'", "one number or several"),
        ("y = 1,234.5", "regex = '= (.*)', decimal = 'point'", 1234.5),
        ("y = 1,234", "regex = '= (.*)'", "may hold a decimal comma"),
        ("y = 1.5k", "after = 'y'", "a unit or a multiplier"),
        *(
            (f"y = {each}", "after = 'y'", "is no plain number")
            for each in ("0.12-04", "1.-100", "1.5x10^-3", "1.5 E+03", "1'234.5", "1/3", "12:30")
        ),
        ("y = 1.5+2.0i", "after = 'y'", "is no plain number"),
        ("y = <0.001", "after = 'y'", "is no plain number"),
        ("t h\n1 2\n2 3\nElapsed 12.5", "column = 'h', row = -1", "starts with 'Elapsed'"),
        ("y = 1.5E", "after = 'y'", "not a number"),
        ("y = 1.#INF", "after = 'y'", "not a number"),
        ("y = 1e999", "after = 'y'", "not a number"),
        ("y = 1.2.3", "after = 'y'", "not a number"),
        ("y = ******", "after = 'y'", "not a number"),
        ("y = failed after 3 steps", "after = 'y'", "'failed' is not a number"),
        ("y =\n5", "after = 'y'", "no number follows"),
        (TABLE, "column = 'near', row = 2", 4),
        (TABLE, "column = 3, row = -1", 8),
        (TABLE.replace(",", "  "), "column = 'near', take = 'max'", 4),
        (TABLE, "column = 'far', along = 'time', at = 20", 5.5),
        (TABLE, "column = 'far', along = 'time', at = [0, 5]", {"y@0": 1, "y@5": 2}),
        (TABLE, "column = 'far', along = 'time'", {"y@0": 1, "y@10": 3, "y@30": 8}),
        (TABLE, "column = 'far'", {"y@1": 1, "y@2": 3, "y@3": 8}),
        (TABLE, "column = 'far', along = 'time', at = 40", "goes from 0 to 30, not to 40"),
        (TABLE, "column = 'far', row = 4", "only 3 rows"),
        (TABLE, "column = 'fra', row = 1", "Did you mean 'far'"),
        (TABLE.replace("4", "NaN"), "column = 'near', take = 'max'", "not a number in row 2"),
        (
            "H\n--\nr1 1 2\nr2 3 4\nstep 2",
            "grid = 'H', skip = 1, cells = [1, 1]",
            {"y@0.5:0.5": 2.5},
        ),
        ("H\n1 2\nNaN 4\n5 6", "grid = 'H'", "line 3: 'NaN' is not a number"),
        ("H\n1 2\n-1.0E+00-2.0E+00\n5 6", "grid = 'H'", "line 3"),
        ("H\nnot converged\n9 9", "grid = 'H'", "no block of numbers"),
        ("H\n1,5;2,5", "grid = 'H'", "may be decimal"),
        ("H\n1,,2", "grid = 'H'", "is not a number"),
        (JSON, "json = 'wells[0].peak'", 1.5),
        (JSON, "json = '/a.b/c'", 7),
        (JSON, "json = 'curve'", {"y@1": 3, "y@2": 4}),
        (JSON, "json = 'wells[1].peak'", "is null"),
        (JSON, "json = 'name'", "'x' is not a number"),
        (JSON, "json = 'well'", "Did you mean 'wells'"),
        (JSON[:30], "json = 'curve'", "out, line 1: not JSON"),
    ],
)
def test_a_rule(read, content, rule, expected):
    found = read(content, rule)
    if isinstance(expected, str):
        assert expected in found
    else:
        assert found == (expected if isinstance(expected, dict) else {"y": expected})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_log_as_windows_writes_it(read, encoding, end):
    content = LOG.replace("−", "-").replace("\n", end)
    assert read(content, "regex = '^Température: (.*)°C$'", encoding=encoding) == {"y": -3.5}
