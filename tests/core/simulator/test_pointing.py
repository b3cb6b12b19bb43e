"""A click on a number gives a placeholder, or a rule that finds it in the next run too."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surrolab.core.simulator.pointing import Spot, rules_for
from surrolab.core.simulator.rules import Source
from surrolab.core.simulator.templates import Template

FILES = {
    "log": "Run of 3 steps\niter 1 res # ok\niter 2 res # ok\n\nMax stress (MPa) = #\nT: #K\n"
    "F = # # #\n   node   u\n      1   #\n      2   #\nmass....... # kg\n",
    "t.csv": "time,a,b\n0,#,#\n5,#,#\n9,#,#\n",
    "t.dat": "t  a\n1  #\n2  #\n",
    "bare": "#\n",
    "r.json": '{"a": {"b": [#, #]}, "c.d": #}',
}


def filled(layout, values):
    """The text, and the line and the column of each value."""
    places, text = [], ""
    for part, value in zip(layout.split("#"), [*values, ""], strict=False):
        text += part
        places.append((text.count("\n"), len(text.rpartition("\n")[2])))
        text += str(value)
    return text, places


@pytest.mark.parametrize("name", FILES)
@given(st.randoms(use_true_random=False))
def test_every_number_gets_a_rule_that_holds_for_other_values(tmp_path_factory, name, random):
    def run():
        count = FILES[name].count("#")
        values = [
            random.choice([-1, 1]) * (at + 0.25) * 10.0 ** random.randint(-7, 2)
            for at in range(count)
        ]
        text, places = filled(FILES[name], values)
        (file := tmp_path_factory.mktemp("run") / name).write_text(text)
        return Source(file, name), values, places

    (trial, values, places), (other, expected, _) = run(), run()
    for at in range(len(values)):
        rule, *_ = rules_for(Spot.at(trial.text, *places[at]), trial, name).values()
        assert rule.find(other) == {"": expected[at]}


BLOCK = "# # # #\n" * 3
NUMBERED = "1 # # # #\n2 # # # #\n3 # # # #\n"
LISTING = " HEAD IN LAYER 1 AT STEP {}\n ------\n\n   1 2 3 4\n ......\n"


@pytest.mark.parametrize(
    "layout",
    [
        BLOCK,
        "\n" + BLOCK.replace(" ", ","),
        f"Heads:\n{BLOCK}done in 3 s\n",
        LISTING.format(1) + NUMBERED.replace("#", "0") + LISTING.format(2) + NUMBERED,
    ],
)
def test_a_block_is_offered_as_a_map(tmp_path, layout):
    text, places = filled(layout, values := [at + 0.5 for at in range(12)])
    (tmp_path / "out").write_text(text)
    source = Source(tmp_path / "out", "out")
    for place in places[:12]:
        rules = rules_for(Spot.at(text, *place), source, "out")
        found = rules["the whole block, as a map of 4 × 3 cells"].find(source)
        assert found == {f"@{at % 4}.5:{at // 4}.5": each for at, each in enumerate(values)}


@pytest.mark.parametrize(
    "layout", ["t a b c\n" + BLOCK, "Heads\n# # # #\n", "Heads\n" + f"1 # # # #\n{BLOCK}" * 2]
)
def test_a_table_a_line_and_folded_rows_are_no_maps(tmp_path, layout):
    text, places = filled(layout, [at + 0.5 for at in range(layout.count("#"))])
    (tmp_path / "out").write_text(text)
    for place in places[:-1]:
        rules = rules_for(Spot.at(text, *place), Source(tmp_path / "out", "out"), "out")
        assert rules
        assert not any("map" in each for each in rules)


@pytest.mark.parametrize(
    ("line", "name", "loose", "fixed"),
    [
        (
            "k (m/s) =   12.50 ! note",
            "k",
            "k (m/s) = \x20\x20{{ k }} ! note",
            "k (m/s) = {{ k:7.2f }} ! note",
        ),
        ("R1 in out 1.25E+03", "out", "R1 in out {{ out }}", "R1 in out {{ out:8.2E }}"),
        ("steps=12,", "steps", "steps={{ steps }},", "steps={{ steps:2d }},"),
    ],
)
def test_a_placeholder_takes_the_place_of_a_number(line, name, loose, fixed):
    spot = Spot.at(f"title\r\n{line}\r\n", 1, re.search("12|25", line).start())
    assert spot.name == name
    assert spot.replaced(name, keeps_width=False) == f"title\r\n{loose}\r\n"
    assert (text := spot.replaced(name, keeps_width=True)) == f"title\r\n{fixed}\r\n"
    assert Template(text, "").filled({name: spot.value}) == spot.text
