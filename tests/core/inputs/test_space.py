import pytest

import surrolab as sl

from support import INPUTS, mixed_runs

AB = "\n[inputs]\na = { low = 0, high = 1 }\nb = { low = 0, high = 1 }\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "study.toml").write_text(text, encoding=encoding)
        return sl.read_space(tmp_path / "study.toml")

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_samples_obey_the_study(read, encoding):
    space = read(
        '[inputs]\n"température" = { low = -5, high = 20, unit = "°C" }\n'
        "mesh = { levels = [1, 2.5, 'fine'] }\n[simulator]\ncommand = ['solve']\n",
        encoding,
    )
    sample = space.sample(500, seed=1)
    assert space.inputs["température"].unit == "°C"
    assert sample["température"].agg(["min", "max"]).to_list() == pytest.approx([-5, 20], abs=0.3)
    assert set(sample["mesh"]) == {1, 2.5, "fine"}
    assert sample.equals(space.sample(500, seed=1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"no \[inputs\]"),
        ("[inputs]\na = { low = 2, high = 1 }", r"inputs.a: low \(2\) is above high"),
        ("[inputs]\na = { low = 2 }", "inputs.a: give both"),
        ("[inputs]\na = { low = 0, hihg = 1 }", "inputs.a.hihg: there is no such"),
        ("[inputs]\na = { low = 0, high = inf }", "inputs.a.high: should be a finite"),
        ("[inputs]\na = { low = 0,5, high = 1 }", "line 2"),
        ("[inputs]\na = { levels = ['x', 'x'] }", "listed twice"),
        ("[inputs]\na = { law = 'normall', mean = 0 }", "inputs.a.law: .* mean 'normal'"),
        ("[inputs]\na = { law = 'normal', mean = 0 }", "a normal law takes mean and sd"),
        ("[inputs]\na = { mean = 0, sd = 1 }", "takes no mean and sd. Name its law"),
        ("[inputs]\na = { law = 'normal', mean = 0, sd = 0 }", "inputs.a.sd: should be greater"),
        ("[inputs]\na = { law = 'log-uniform', low = 0, high = 1 }", "low: should be above 0"),
        ("[inputs]\na = { law = 'gamma', mean = 1, sd = 1, high = -1 }", "no values within"),
        ("[inputs]\na = { law = 'triangular', low = 0, mode = 2, high = 1 }", "mode: should lie"),
        ("[inputs]\na = { law = 'beta', low = 0, high = 1, mean = 0.5, sd = 1 }", "under 0.5"),
        ("[inputs]\na = { law = 'integer', low = 0.5, high = 3 }", "whole numbers"),
        ("[inputs]\na = { levels = [1, 2], probabilities = [0.5, 0.7] }", "they sum to 1.2"),
        ("[inputs]\na = { value = 1, low = 0 }", "value or bounds, not both"),
        ("[inputs]\na = [0, 1]", "inputs.a: describe it as in"),
        ("[inputs]\na = { file = 'none.csv' }", "inputs.a: .*none.csv"),
        (f"mixture = [['a', 'b']]{AB}", "Did you mean 'mixtures'"),
        (f"{AB}mixtures = [['a', 'b']]", r"move mixtures above the \[inputs\] line"),
        (f"mixtures = ['a', 'b']{AB}", "mixtures: give a list of lists"),
        (f"mixtures = [['a', 'bb']]{AB}", "no input 'bb'. Did you mean 'b'"),
        (f"mixtures = [['a', 'b']]{AB.replace('1', '0.4')}", "highs sum to 0.8"),
        (f"mixtures = [['a', 'b']]{AB.replace('0', '0.6')}", "lows sum to 1.2"),
        (f"mixtures = [['a', 'b']]{AB.replace('1', '100')}", "sum to 1, not 100"),
        (f"constraints = ['a + bb < 1']{AB}", "constraints: There is no input 'bb'"),
        (f"constraints = ['a + b']{AB}", "is no condition"),
        (f"constraints = ['a <']{AB}", "is not a formula"),
        (f"constraints = ['a.__class__ < 1']{AB}", "is not arithmetic"),
        (f"{AB}c = {{ formula = 'd' }}\nd = {{ formula = 'c' }}", "c and d go in a circle"),
        (f"correlations = [['a', 'b', 1.5]]{AB}", "between −1 and 1"),
        (f"correlations = [['a', 'b']]{AB}", "correlations: give a list of lists"),
        (f"correlations = [['a', 'c', 0.5]]{AB}c = {{ levels = ['x', 'y'] }}", "cannot be given"),
        (
            f"correlations = [['a', 'b', 0.9], ['b', 'c', 0.9]]{AB}c = {{ low = 0, high = 1 }}",
            "those of a, b and c contradict",
        ),
    ],
)
def test_bad_studies(read, text, message):
    with pytest.raises(sl.InputError, match=f"study.toml: .*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"soil": {"levels": ["peat"]}}, "level 'peat', and the runs only have clay"),
        ({"soil": {"low": 0, "high": 1}}, "give it levels"),
        ({"depth": {"levels": ["deep"]}}, "give it bounds"),
    ],
)
def test_a_study_must_suit_the_model(study, message):
    runs = mixed_runs()
    with pytest.raises(sl.InputError, match=message):
        sl.sensitivity(sl.Kriging().fit(runs[INPUTS], runs["head"]), study)


def test_an_input_takes_the_values_of_a_column(read, tmp_path):
    (tmp_path / "wells.csv").write_text("well;K\nw1;1,5\nw2;\nw3;7,25\nw4;1,5\n")
    space = read("[inputs]\nk = { file = 'wells.csv' }\nn = { file = 'wells.csv', column = 'K' }")
    (tmp_path / "wells.csv").unlink()
    assert space.sample(30)["n"].value_counts().to_dict() == {1.5: 20, 7.25: 10}
