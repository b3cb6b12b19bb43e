"""For the authors of plugins: the checks that a plugin must pass before surrolab will use it."""

import numpy as np

from surrolab.core.analysis.sensitivity import Asked, of_function
from surrolab.core.extension import KINDS, Index, TermIndex
from surrolab.core.extension.plugin import Nonsense, Plugin, expect
from surrolab.core.extension.registry import check_form
from surrolab.core.handle import Handle
from surrolab.core.inputs.study_file import as_space

__all__ = ["check_plugin"]


def check_plugin(plugin: type[Plugin] | Plugin) -> None:
    """Raise AssertionError, with the reason, unless a plugin keeps the promises of its kind.

    Give a class to check its default options, or an instance to check others. A kernel is tried
    for its shapes, positive definiteness and slopes; a basis for its shapes and names; an index on
    a function whose most important input is known.
    """
    kind = type(plugin) if isinstance(plugin, Plugin) else plugin
    try:
        check_form(
            kind, next((each for each in KINDS if each in getattr(kind, "__mro__", ())), KINDS[0])
        )
        instance = plugin if isinstance(plugin, Plugin) else plugin.parse({})
        instance.check()
        if isinstance(instance, Index) and not isinstance(instance, TermIndex):
            _check_ranking(instance)
    except Nonsense as error:
        raise AssertionError(f"{getattr(kind, '__name__', kind)}: {error}") from None


def _check_ranking(index: Index) -> None:
    space = as_space({name: {"low": 0, "high": 1} for name in ("idle", "strong", "weak")})
    found = of_function(
        lambda x: np.outer(5 * x["strong"] + x["weak"], [1, -2]), space, Asked(index), Handle()
    )
    leaders = found.frame.groupby("output")["input"].first()
    expect(
        list(leaders) == ["strong"] * 2, "in y = 5 strong + weak, it does not rank 'strong' first."
    )
