"""The report, read as a browser would."""

import re
import shutil
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

import surrolab as sl

from support import mixed_runs

pytestmark = pytest.mark.usefixtures("scratch")
EVIL = "<script>alert(1)</script>&\"'\x01"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.headings, self.attributes = [], [], [], set()
        self.feed(source := Path(path).read_text(encoding="utf-8"))
        self.figures = [ElementTree.fromstring(e) for e in re.findall(r"<svg.*?</svg>", source)]
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}
        assert not any("nan" in value for _, value in attributes)

    def handle_data(self, data):
        self.texts.append(data)
        if self.tags[-1:] == ["h2"] and data.strip():
            self.headings.append(data)


def test_findings_come_first_and_a_users_text_stays_text(surrolab):
    runs = mixed_runs(30).rename(columns={"depth": EVIL, "head": f"y{EVIL}"}).replace("clay", "<b>")
    model = sl.Kriging(seed=7).fit(runs.iloc[:, :3], runs.iloc[:, 3:])
    sl.save_model(model, "p.surrolab", name="<img src=x>")
    surrolab("report", "p.surrolab", "-o", "r.html")
    page = Page("r.html")
    assert page.headings == [
        "Findings",
        "Inputs",
        "Design and runs",
        "How well the model predicts",
        "Which inputs matter",
        "To repeat the study",
    ]
    assert not {"script", "img", "b", "link"} & set(page.tags)
    assert not {"src", "href"} & page.attributes
    assert f"{EVIL[:-1]}  matters most" in page.text
    assert "model.seed = 7" in page.text
    assert f"surrolab {sl.__version__}" in page.text
    assert [len(each.findall("{*}circle")) for each in page.figures] == [30, 30, 30, 0, 0]


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (
            "model 1",
            ["P(head > 2) is", "Beside other kinds of model", "1 run excluded", "does not vary"],
        ),
        ("model 3", ["suspicious run"]),
        ("model 5", ["boosted trees"]),
        ("field", ["c: a typical run", "By place"]),
        ("fidelities", ["coarser runs helped"]),
    ],
)
def test_every_kind_of_model_and_analysis(model, expected):
    shutil.copy(Path(__file__).parent / "project" / "version-1.surrolab", "p.surrolab")
    sl.report("p.surrolab", "r.html", model)
    text = Page("r.html").text
    assert [each for each in expected if each not in text] == []
    assert "MaxPro" not in text  # the project's designs were never run


def test_a_design_alone_and_bad_requests(surrolab):
    Path("s.toml").write_text(
        "constraints = 'a < b'\n[inputs]\na = { low = 0, high = 1 }\nb = { low = 0, high = 2 }"
    )
    surrolab("design", "s.toml", "--runs", 9, "--save", "p.surrolab")
    surrolab("report", "p.surrolab", "-o", "r.html")
    assert "MaxPro design of 9 runs" in Page("r.html").text
    assert "a < b" in Page("r.html").texts
    assert (
        "End p.surrolab in .html"
        in surrolab("report", "p.surrolab", "-o", "p.surrolab", status=2).err
    )
    assert "Cannot write" in surrolab("report", "p.surrolab", "-o", "no/r.html", status=2).err


def test_a_design_that_was_not_run_gets_no_credit(surrolab):
    sl.write_space({"a": {"low": 0, "high": 1}}, "s.toml")
    runs = sl.design("s.toml", 40, "random", seed=5).table
    runs.assign(y=runs["a"] ** 2).to_csv("runs.csv", index=False)
    surrolab("fit", "runs.csv", "--outputs", "y", "--model", "kriging", "--save", "p.surrolab")
    surrolab("design", "s.toml", "--runs", 10, "--save", "p.surrolab")
    surrolab("report", "p.surrolab", "-o", "r.html")
    assert "design of 10 runs" not in Page("r.html").text
