import pytest

import surrolab as sl

from support import INPUTS, mixed_runs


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
        ("[inputs]\na = { law = 'normal', mean = 0, sd = 1 }", "inputs.a.law: should be 'uniform'"),
        ("mixtures = [['a']]\n[inputs]\na = { low = 0, high = 1 }", "mixtures are not supported"),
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
