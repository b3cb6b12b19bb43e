"""The built-in criteria of optimal designs."""

from typing import ClassVar

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.extension import Criterion, hookimpl
from surrolab.core.numerics.information import log_determinant, variances
from surrolab.core.options import option

_SHARPNESS = 30  # how much the guide of G favours the very worst points
_WORST = 400  # of them


class D(Criterion):
    """The largest det(X'X): the coefficients are known best, taken together."""

    name: ClassVar[str] = "D"
    follows_guide: ClassVar[bool] = True

    def loss(self, design: Array, candidates: Array) -> float:
        return -log_determinant(design)


class A(Criterion):
    """The smallest mean variance of the coefficients."""

    name: ClassVar[str] = "A"
    follows_guide: ClassVar[bool] = True

    def loss(self, design: Array, candidates: Array) -> float:
        return float(variances(design, self.guide(design, candidates)).mean())

    def guide(self, design: Array, candidates: Array) -> Array:
        return np.eye(design.shape[1])


class I(A):  # noqa: E742
    """The smallest mean variance of the predictions, over the candidates."""

    name: ClassVar[str] = "I"

    def guide(self, design: Array, candidates: Array) -> Array:
        return candidates


class G(Criterion):
    """The smallest variance of the worst prediction among the candidates."""

    name: ClassVar[str] = "G"

    def loss(self, design: Array, candidates: Array) -> float:
        return float(variances(design, candidates).max())

    def guide(self, design: Array, candidates: Array) -> Array:
        each = variances(design, candidates)
        worst = np.argsort(each)[-_WORST:]
        return candidates[worst] * ((each[worst] / each.max()) ** (_SHARPNESS / 2))[:, None]


class BayesianD(D):
    """D, for fewer runs than terms: only the main effects must be determined."""

    name: ClassVar[str] = "bayesian-D"

    primary: int | None = option(
        None,
        "Primary terms",
        "How many of the first terms must be determined. If not given: the main effects.",
        expert=True,
        ge=1,
    )
    potential: float = option(
        1.0, "Other terms", "Their variance beforehand, over that of the noise.", expert=True, gt=0
    )

    def prior(self, candidates: Array, main: int) -> Array:
        """DuMouchel and Jones's K, carried back from the other terms' residuals of range 1."""
        primary, others = np.hsplit(candidates, [self.primary or main])
        residuals = others - primary @ np.linalg.lstsq(primary, others)[0]
        ranges = np.diag(np.ptp(residuals, axis=0) / np.sqrt(self.potential))
        return np.hstack([np.zeros((len(ranges), primary.shape[1])), ranges])


@hookimpl
def surrolab_criteria() -> list[type[Criterion]]:
    return [D, A, I, G, BayesianD]
