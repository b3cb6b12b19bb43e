"""A study goes to a grid of text or to a file, and comes back the same."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import surrolab as sl
from surrolab.core.inputs.draft import Draft, DraftError
from surrolab.core.inputs.spelling import InputRow, RuleRow
from surrolab.core.inputs.study_file import as_space
from surrolab.core.runs.columns import label

numbers = st.floats(-1e12, 1e12)
words = st.text("ab, ;=\"'`\\é°+.1%", min_size=1, max_size=6).filter(lambda w: w == w.strip())
levels = st.lists(words | st.integers(-9, 9) | numbers | st.booleans(), min_size=1, max_size=4)


def as_written(space):
    return repr(space.model_dump())  # which tells 1 from 1.0 and True


@given(st.lists(words, min_size=3, max_size=3, unique=True), levels, numbers, st.floats(1e-9, 1e9))
def test_any_study_comes_back(tmp_path_factory, names, levels, number, positive):
    levels = list({label(each).lower(): each for each in levels}.values())
    inputs = {name: {"low": 0, "high": 1, "unit": name} for name in names} | {
        "kind": {"levels": levels, "probabilities": [1 / len(levels)] * len(levels)},
        "plain": {"levels": levels},
        "n": {"law": "normal", "mean": number, "sd": positive},
        "some": {"values": [number, positive, 1234.0]},
        "g": number,
        "f": {"formula": "max(n, 1) ^ 2"},
    }
    rules = {"mixtures": [names], "correlations": [[names[0], "n", 0.25]], "constraints": "f > 1"}
    space = as_space({"inputs": inputs, **rules})
    assert as_written(Draft.of(space).space()) == as_written(space)
    sl.write_space(space, path := tmp_path_factory.mktemp("study") / "s.toml")
    assert as_written(sl.read_space(path)) == as_written(space)


def test_writing_over_a_study_keeps_its_simulator(tmp_path):
    (path := tmp_path / "s.toml").write_text('[inputs]\na = 1\n[simulator]\ncommand = ["go"]\n')
    sl.write_space({"b": {"low": 0, "high": 2}}, path)
    expected = {"inputs": {"b": {"low": 0, "high": 2}}, "simulator": {"command": ["go"]}}
    assert tomllib.loads(path.read_text()) == expected


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (("uniform", " 0,5", "1e3 ", "ignored"), {"low": 0.5, "high": 1000}),
        (("normal", "", "", "Mean=1,5, sd: 2"), {"law": "normal", "mean": 1.5, "sd": 2}),
        (("levels", "7", "", "sandy loam,clay,"), {"levels": ["sandy loam", "clay"]}),
        (("levels", "", "", "'a' = 20%, b=0.8"), {"levels": [*"ab"], "probabilities": [0.2, 0.8]}),
        (("levels", "", "", "0,5; 1,5; 01"), {"levels": [0.5, 1.5, "01"]}),
        (
            ("levels", "", "", 'A1,2B, 5" pipe, 6" pipe'),
            {"levels": ["A1", "2B", '5" pipe', '6" pipe']},
        ),
        (("values", "", "", "1,2,3"), {"values": [1, 2, 3]}),
        (("formula", "", "", "= 2 * pi"), {"formula": "2 * pi"}),
    ],
)
def test_cells_as_people_type_them(cells, meant):
    assert Draft(inputs=[InputRow("x", *cells)]).space() == as_space({"x": meant})


A, B = InputRow("a", "uniform", "0", "1"), InputRow("b", "uniform", "0", "1")


def test_a_new_name_is_carried_through():
    f = InputRow("f", "formula", parameters="a + abs(`a`) * ab")
    rules = [("constraint", "a < b or s == 'a'"), ("mixture", "a, b"), ("correlation", "b, a, 0.5")]
    draft = Draft(inputs=[A, B, f], rules=rules).edited((A._replace(name="flow, in"), B, f))
    assert draft.inputs[2].parameters == "`flow, in` + abs(`flow, in`) * ab"
    assert [each.text for each in draft.rules] == [
        "`flow, in` < b or s == 'a'",
        '"flow, in", b',
        'b, "flow, in", 0.5',
    ]


def test_a_mixture_may_be_typed_as_a_sum():
    assert Draft(inputs=[A, B], rules=[("mixture", "a + b = 1")]).space().mixtures == (("a", "b"),)


@pytest.mark.parametrize(
    ("second", "rule", "place", "message"),
    [
        (A, (), ("inputs", 1, "name"), "Two inputs are named 'a'"),
        (B._replace(high="ten"), (), ("inputs", 1, "high"), "b: high: 'ten' is not a number"),
        (B._replace(low="2"), (), ("inputs", 1, ""), r"low \(2\) is above high"),
        (B._replace(law="normal", parameters="1, 2"), (), ("inputs", 1, "parameters"), "name each"),
        (B._replace(law="normal", parameters="maen=1"), (), ("inputs", 1, "parameters"), "'mean'"),
        (B._replace(law="values", parameters="1,5, 2"), (), ("inputs", 1, "parameters"), "semicol"),
        (B._replace(law="formula", parameters="aa"), (), ("inputs", 1, "parameters"), "no input"),
        (B, ("constraint", "a.b > 1"), ("rules", 1, "text"), "not arithmetic"),
        (B, ("mixture", "a, bb"), ("rules", 1, "text"), "Did you mean 'b'"),
        (B, ("correlation", "a, b"), ("rules", 1, "text"), "two inputs and their correlation"),
        (B, ("correlation", "a, b, 2"), ("rules", 1, "text"), "between −1 and 1"),
    ],
)
def test_a_fault_is_placed(second, rule, place, message):
    with pytest.raises(DraftError, match=message) as refusal:
        Draft(inputs=[A, second], rules=[("constraint", "a < 1"), RuleRow(*rule)]).space()
    assert (refusal.value.grid, refusal.value.row, refusal.value.field) == place
