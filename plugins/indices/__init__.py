"""The built-in methods of sensitivity analysis."""

from typing import ClassVar

from surrolab.core.extension import Index, hookimpl
from surrolab.core.inputs.laws import Laws
from surrolab.plugins.indices.given import Binned, Hsic, Regression
from surrolab.plugins.indices.morris import Morris
from surrolab.plugins.indices.shapley import Shapley
from surrolab.plugins.indices.sivip import SiVip
from surrolab.plugins.indices.sobol import Sobol


class Automatic(Sobol):
    """Sobol indices if the inputs are independent, and Shapley effects if some are tied."""

    name: ClassVar[str] = "auto"

    def suited_to(self, laws: Laws) -> Index:
        method = Shapley if any(each.is_tie for each in laws.groups) else Sobol
        return method(**dict(self))


@hookimpl
def surrolab_indices() -> list[type[Index]]:
    return [Automatic, Sobol, Shapley, Morris, Hsic, Regression, Binned, SiVip]
