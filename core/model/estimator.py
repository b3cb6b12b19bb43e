"""Models as Python users meet them: scikit-learn's protocol, without its import time."""

import inspect
import sys
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array, Mask
from surrolab.core.errors import InputError, warn
from surrolab.core.handle import Handle
from surrolab.core.model.auto.recipe import AutoRecipe
from surrolab.core.model.boosting import BoostingRecipe
from surrolab.core.model.field.model import was_helped
from surrolab.core.model.field.recipe import FieldRecipe
from surrolab.core.model.field.scores import HeldField
from surrolab.core.model.helped.cokriging import CokrigingRecipe
from surrolab.core.model.helped.fidelity import MultiFidelityRecipe
from surrolab.core.model.kriging.recipe import KrigingRecipe, Marrel2005Recipe
from surrolab.core.model.pls.recipe import PLSRecipe
from surrolab.core.model.predictor import Forecast, Recipe
from surrolab.core.model.regression import LinearRecipe
from surrolab.core.model.scores import q2
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.options import whole_number
from surrolab.core.runs.given import outputs_like
from surrolab.core.runs.quantities import Quantity
from surrolab.core.runs.runs import Runs


class Estimator:
    """A subclass names its `Recipe`, whose options become the arguments of its constructor."""

    recipe_type: ClassVar[type[Recipe]]
    shortcuts: ClassVar[dict[str, Any]] = {}  # other arguments, which `recipe` turns into options

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return cls.shortcuts | {name: e.default for name, e in cls.recipe_type.model_fields.items()}

    def __init_subclass__(cls) -> None:
        if "recipe_type" not in vars(cls):
            return
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        defaults = cls._defaults().items()
        parameters = [inspect.Parameter(name, kind, default=value) for name, value in defaults]
        signature = inspect.Signature([inspect.Parameter("self", kind), *parameters])

        def __init__(*args: Any, **options: Any) -> None:
            given = signature.bind(*args, **options)
            given.apply_defaults()
            vars(given.arguments.pop("self")).update(given.arguments)

        __init__.__signature__ = signature  # type: ignore[attr-defined]
        cls.__init__ = __init__  # type: ignore[method-assign]

    def __init__(self, *args: Any, **options: Any) -> None:
        """Only stores the options; `fit` checks them."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self, **options: Any) -> Self:
        for name in options.keys() - self.get_params().keys():
            hint = wording.suggestion(name, self.get_params())
            raise InputError(f"{name}: there is no such option. {hint}")
        vars(self).update(options)
        return self

    def __repr__(self) -> str:
        defaults = self._defaults()
        shown = {name: repr(value) for name, value in self.get_params().items()}
        changed = (f"{name}={text}" for name, text in shown.items() if text != repr(defaults[name]))
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, RegressorTags, Tags, TargetTags

        return Tags(
            estimator_type="regressor",
            target_tags=TargetTags(required=True, multi_output=True),
            regressor_tags=RegressorTags(),
            input_tags=InputTags(allow_nan=True, string=True),
        )

    def recipe(self) -> Recipe:
        """The options, checked."""
        return self.recipe_type.parse(self.get_params())

    def fit(self, X: Any, y: Any, noise_variance: Any = None, handle: Handle | None = None) -> Self:
        """Fit one output or a table of them. `noise_variance`, if known, is shaped like `y`."""
        return self._fit(self.recipe().runs_of(X, y, noise_variance), y, handle)

    def _fit(self, runs: Runs, y: Any, handle: Handle | None) -> Self:
        self._adopt(Surrogate.fit(self.recipe(), runs, handle or Handle()), OutputShape(y))
        warn(self.notices_)
        return self

    def _adopt(self, surrogate: Surrogate, shape: "OutputShape") -> None:
        self.surrogate_, self._shape = surrogate, shape
        self.n_features_in_ = len(surrogate.runs.inputs)
        self.notices_, self.descriptions_ = surrogate.notices, surrogate.descriptions
        vars(self).pop("feature_names_in_", None)
        if surrogate.runs.is_named:
            self.feature_names_in_ = np.array(surrogate.runs.input_names, dtype=object)

    @staticmethod
    def kind_for(recipe: Recipe) -> type["Estimator"]:
        return next(e for e in Estimator.__subclasses__() if e.recipe_type is type(recipe))

    @classmethod
    def wrapping(cls, surrogate: Surrogate) -> "Estimator":
        """The fitted estimator of a model that a project kept."""
        estimator = cls.kind_for(surrogate.recipe)(**dict(surrogate.recipe))
        y = pd.DataFrame(columns=list(surrogate.runs.outputs))
        estimator._adopt(surrogate, OutputShape(y.squeeze(axis="columns")))
        return estimator

    def fitted(self) -> Surrogate:
        if not hasattr(self, "surrogate_"):
            # A program that can catch scikit-learn's error has imported it already.
            theirs = getattr(
                sys.modules.get("sklearn.exceptions"), "NotFittedError", AttributeError
            )
            error = type("NotFittedError", (InputError, theirs), {})
            raise error(f"This {type(self).__name__} is not fitted yet: call fit(X, y).")
        return self.surrogate_

    def _cases(self, X: Any) -> Array:
        x = self.fitted().encode(X)
        warn(self.surrogate_.cautions(x), depth=2)
        return x

    def _answer(self, values: Array, X: Any) -> Any:
        return self._shape.give(values, self.surrogate_.runs.outputs, X)

    def predict(self, X: Any, return_std: bool = False, *, noise: bool = True) -> Any:
        """The prediction, shaped like `y`, and with `return_std` its standard deviation.

        That is for a new run. With `noise=False` it is for the smooth response under the noise.
        """
        x = self._cases(X)
        if not return_std:
            return self._answer(self.surrogate_.mean(x), X)
        forecast = self.surrogate_.forecast(x, 0.95, noise=noise)
        return self._answer(forecast.mean, X), self._answer(forecast.sd, X)

    def predict_interval(self, X: Any, level: float = 0.95, *, noise: bool = True) -> Any:
        """The bounds that hold a new run with probability `level`."""
        x = self._cases(X)
        forecast = self.surrogate_.forecast(x, level, noise=noise)
        return self._answer(forecast.low, X), self._answer(forecast.high, X)

    def outside(self, X: Any) -> Mask:
        """For each row, whether some input lies beyond the range of the runs."""
        return self.fitted().outside(self.fitted().encode(X)).max(axis=1)

    def sample_paths(
        self, X: Any, count: int = 1, conditional: bool = True, seed: int = 0
    ) -> Array:
        """Random functions at `X`: rows × paths, and × outputs if `y` was a table.

        Conditional paths agree with the runs. The others only share their trend and texture.
        """
        x = self._cases(X)
        for name, value, least in (("count", count, 1), ("seed", seed, 0)):
            whole_number(name, value, least)
        paths = self.surrogate_.paths(x, count, seed, Handle(), conditional=conditional)
        return self._shape.unfolded(paths)

    def score(self, X: Any, y: Any) -> float:
        """Q² on these runs, averaged over the outputs, among which a field counts as one."""
        means = self.fitted().mean(self.fitted().encode(X))
        observed = outputs_like(y, self.surrogate_.runs.outputs, len(means))
        quantities = self.surrogate_.runs.quantities
        return float(
            np.mean([_q2(e, observed[:, e.columns], means[:, e.columns]) for e in quantities])
        )


def _q2(quantity: Quantity, observed: Array, means: Array) -> float:
    if not quantity.is_field:
        return q2(observed[:, 0], means[:, 0])
    rows = np.flatnonzero(~np.isnan(observed + means).all(axis=1))
    return HeldField(quantity, rows, observed[rows], Forecast(*[means[rows]] * 4)).q2


class OutputShape:
    """Remembers how `y` was given, to answer in the same way."""

    def __init__(self, y: Any) -> None:
        self.is_table = isinstance(y, pd.DataFrame | dict)
        self._cells = None if self.is_table else np.asarray(y).shape[1:]
        self.is_vector = self._cells == ()

    def unfolded(self, values: Array) -> Array:
        """With the last axis shaped like one run of `y`."""
        return values if self._cells is None else values.reshape(*values.shape[:-1], *self._cells)

    def give(self, values: Array, outputs: tuple[str, ...], X: Any) -> Any:
        if self.is_table:
            index = X.index if isinstance(X, pd.DataFrame) else None
            return pd.DataFrame(values, index=index, columns=list(outputs))
        return self.unfolded(values)


class Kriging(Estimator):
    """A Gaussian-process model of one or many outputs, in the user's own units.

    docs/reference.md lists the options. A kernel or a trend with options of its own is given as
    `kernel={"name": "power-exponential", "power": 1.5}`.
    """

    recipe_type = KrigingRecipe


class Auto(Estimator):
    """Chooses the inputs, transforms, kernels and trends, and combines the best models.

    `exact=True` reproduces the runs of a deterministic code. After `fit`, `descriptions_` says
    what was chosen.
    """

    recipe_type = AutoRecipe


class Marrel2005(Estimator):
    """Kriging with the settings and the nested selection of Marrel (2005)."""

    recipe_type = Marrel2005Recipe


class PLS(Estimator):
    """A polynomial fitted by PLS. It takes tied inputs, missing cells, and more terms than runs.

    `select` is "bq", "forward" or None, and `splines=True` makes it nonlinear. `terms` may name
    another basis than the polynomial of `degree`.
    """

    recipe_type = PLSRecipe
    shortcuts: ClassVar[dict[str, Any]] = {"degree": 2}

    def recipe(self) -> Recipe:
        options = self.get_params()
        degree = options.pop("degree")
        if isinstance(options["terms"], str) and options["terms"] == "polynomial":
            options["terms"] = {"name": "polynomial", "degree": degree}
        elif degree != self.shortcuts["degree"]:
            raise InputError("degree: give it within `terms`, or leave these as they are.")
        return PLSRecipe.parse(options)


class Field(Estimator):
    """Curves or maps: `y` has a column for each time or place, or is a stack of 2-D arrays."""

    recipe_type = FieldRecipe

    def fit(self, X: Any, y: Any, coordinates: Any = None, handle: Handle | None = None) -> Self:
        """`coordinates`: a number or a pair for each column, or the two axes of a stack.

        Without them, the numbers in the columns' names serve, or else their order.
        """
        return self._fit(self.recipe().runs_of(X, y, coordinates=coordinates), y, handle)


class _Helped:
    surrogate_: Surrogate

    @property
    def helped_(self) -> dict[str, bool]:
        """For each output, whether the other runs helped. `descriptions_` says by how much."""
        return {part.name: was_helped(part.model) for part in self.surrogate_.parts}


class Cokriging(Estimator, _Helped):
    """Related outputs in one model. `y` is NaN where an output is not known."""

    recipe_type = CokrigingRecipe


class MultiFidelity(Estimator, _Helped):
    """Predicts the finest fidelity, from its runs and from coarser ones at any inputs."""

    recipe_type = MultiFidelityRecipe

    def fit(self, X: Any, y: Any, level: Any = None, handle: Handle | None = None) -> Self:
        """`level` has a number for each row, the highest for the finest."""
        return self._fit(self.recipe().runs_of(X, y, level=level), y, handle)


class Linear(Estimator):
    """Linear regression, with a term for each level of a categorical input."""

    recipe_type = LinearRecipe


class Boosting(Estimator):
    """Boosted regression trees."""

    recipe_type = BoostingRecipe


def as_estimator(model: Any) -> Estimator:
    if not isinstance(model, Estimator):
        raise InputError(f"Expected a surrolab model such as Auto(), not {type(model).__name__}.")
    return model
