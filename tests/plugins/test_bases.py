import numpy as np
import pandas as pd
import pytest

import surrolab as sl

from support import TRENDS, lattice


def coefficients(model):
    return sl.parameters(model).query("kind == 'trend'").set_index("name")["estimate"].to_dict()


@pytest.mark.parametrize("name", TRENDS)
def test_every_term_has_a_name(name):
    basis = sl.Basis.choose(name)
    assert basis.terms(lattice(7, 3)).shape == (7, len(set(basis.names(["a", "b", "c"]))))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"degree": 3}, "a b a^2 a*b b^2 a^3 a^2*b a*b^2 b^3"),
        ({"degree": 3, "products": 1}, "a b a^2 b^2 a^3 b^3"),
        ({"degree": 4, "powers": 2}, "a b a^2 a*b b^2 a^2*b a*b^2 a^2*b^2"),
    ],
)
def test_the_terms_of_a_polynomial(options, expected):
    basis, x = sl.Basis.choose({"name": "polynomial", **options}), lattice(5, 2)
    assert basis.names(["a", "b"]) == expected.split()
    assert basis.count(7) == len(basis.names(list("abcdefg")))

    def by_name(values):
        frame = pd.DataFrame(values, columns=["a", "b"])
        terms = (frame.eval(each.replace("^", "**")) for each in expected.split())
        return np.column_stack([np.ones(5), *terms])

    low, span = np.array([3, -2]), np.array([5, 0.5])
    assert basis.terms(x) == pytest.approx(by_name(x)[:, 1:])
    assert by_name(low + span * x) @ basis.in_user_units(low, span) == pytest.approx(by_name(x))


def test_coefficients_are_in_the_users_units():
    x = pd.DataFrame(lattice(30, 2) * [1000, 0.01] + [500, -3], columns=["a", "b"])
    y = 4 + 0.002 * x.a - 300 * x.b + 1e-6 * x.a**2 + 0.05 * x.a * x.b + 70 * x.b**2
    expected = {"constant": 4, "a": 0.002, "b": -300, "a^2": 1e-6, "a*b": 0.05, "b^2": 70}
    found = coefficients(sl.Kriging(trend="quadratic").fit(x, y))
    assert found == pytest.approx(expected, rel=1e-3)


def test_levels_get_terms_and_dependent_terms_are_dropped():
    x = pd.DataFrame(lattice(40, 2), columns=["a", "b"]).assign(kind=["p", "q"] * 20)
    y = 1 + 2 * x.a + 5 * (x.kind == "q")
    model = sl.Kriging(trend="linear").fit(x, y)
    assert coefficients(model) == pytest.approx(
        {"constant": 1, "a": 2, "b": 0, "kind=q": 5}, abs=1e-6
    )

    with pytest.warns(sl.Notice, match="follow from the others"):
        model.fit(x.assign(rest=1 - x.a - x.b), y)
    assert len(coefficients(model)) == 4


def test_a_fourier_trend_repeats_beyond_the_runs():
    x = np.linspace(0, 1, 25)[:, None]
    trend = {"name": "fourier", "harmonics": 2, "period": 0.5}
    model = sl.Kriging(trend=trend).fit(x, 3 * np.cos(8 * np.pi * x[:, 0]))
    assert coefficients(model)["cos2(x1)"] == pytest.approx(3)
    assert model.predict([[7.0], [7.125]]) == pytest.approx([3, -3])
