"""From a fitted model to a program that gives its predictions."""

import math
from typing import Any

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.export.program import Mix, Program, Sum
from surrolab.core.export.symbols import Symbol, row_of, text_of
from surrolab.core.model.auto.ensemble import Ensemble
from surrolab.core.model.field.model import FieldModel
from surrolab.core.model.guarded import Guarded
from surrolab.core.model.helped.cokriging import Cokriged
from surrolab.core.model.helped.fidelity import Fused
from surrolab.core.model.kriging.correlation import Product
from surrolab.core.model.kriging.points import Domain
from surrolab.core.model.kriging.process import Process
from surrolab.core.model.kriging.trend import Trend
from surrolab.core.model.large import Refined
from surrolab.core.model.pls.expansion import Products
from surrolab.core.model.pls.latent import Latent
from surrolab.core.model.pls.splines import Block, Splines, splines_of
from surrolab.core.model.predictor import Constant
from surrolab.core.model.regression import Regression
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.numerics.bend import bend


def translate(surrogate: Surrogate) -> Program:
    runs = surrogate.runs
    made = wording.count(surrogate.runs_used, "run")
    about = [
        f"A surrogate model, fitted to {made} by {surrogate.versions}.",
        "It gives predictions without intervals. Beyond the ranges below they are unreliable.",
    ]
    derived = {name: text for name, text in runs.formulas.items() if name in runs.input_names}
    program = Program(runs.inputs, runs.outputs, about, runs.ranges, derived)
    translator, x = _Translator(program), [Symbol(f"x[{at}]") for at in range(len(runs.inputs))]
    for part in surrogate.parts:
        program.steps.append(f"{part.name}: {part.model.description}")
        try:
            if isinstance(part.model, FieldModel):
                coefficients, shapes, finish = translator.field(part.model, x)
            else:
                coefficients, shapes, finish = (
                    [translator.mean(part.model, x)],
                    np.ones((1, 1)),
                    "v",
                )
        except (TypeError, AttributeError) as error:
            raise InputError(
                f"The model of {part.name} has a plugin whose formula cannot be exported "
                f"({error}). It must use plain arithmetic and numpy's elementary functions."
            ) from None
        texts = list(map(text_of, coefficients))
        program.steps.append(Mix(program.name("y"), texts, shapes, finish, part.columns.tolist()))
    return program


class _Translator:
    def __init__(self, program: Program) -> None:
        self._program, self._let, self._total = program, program.let, program.total

    def mean(self, model: Any, x: list[Any]) -> Any:
        match model:
            case Constant():
                return model.value
            case Guarded():
                return self.mean(model.inner, x)
            case Process():
                solution = model.solution
                [value] = self._kriging(model, solution.beta[:, None], solution.gamma[:, None], x)
                return self._let("m", model.scale.back(value))
            case Ensemble():
                members = zip(model.weights, model.members, strict=True)
                return self._total("m", [w * e.centre(self.mean(e.process, x)) for w, e in members])
            case Fused():
                return self.mean(model.process, [*x, self.mean(model.below, x)])
            case Cokriged():
                return model.scale.back(self.mean(model.process, [*x, model.code]))
            case Regression():
                terms = self._trend(model.trend, model.domain, self._scaled(model.domain, x), x)
                return model.scale.back(self._weighted(model.beta, terms))
            case Latent():
                return self._pls(model, x)
            case Refined():
                raise InputError(
                    "A model that is corrected from its nearest runs cannot be exported. Fit it "
                    "with a larger whole_up_to, or to fewer runs."
                )
        raise InputError("Boosted trees cannot be exported. Fit Auto, kriging or PLS.")

    def field(self, model: FieldModel, x: list[Any]) -> tuple[list[Any], Array, str]:
        coefficients: list[Any] = [1]
        for each in model.expansions:
            coefficients += [self.mean(own, x) for own in each.own]
            if shared := each.shared:
                coefficients += self._kriging(shared.process, shared.beta, shared.gamma, x)
        pairs = list(zip(model.weights, model.expansions, strict=True))
        shapes = np.vstack([sum(w * e.centre for w, e in pairs), *(w * e.shapes for w, e in pairs)])
        v: Any = Symbol("v")
        return coefficients, shapes, text_of(model.scaling.back(v))

    def _weighted(self, weights: Array, terms: list[Any]) -> Any:
        return self._total("t", [w * term for w, term in zip(weights, terms, strict=True) if w])

    def _scaled(self, domain: Domain, x: list[Any]) -> list[Any]:
        ranges = zip(domain.numeric, domain.low, domain.span, strict=True)
        return [self._let("u", (x[at] - low) / span) for at, low, span in ranges]

    def _trend(self, trend: Trend, domain: Domain, u: list[Any], x: list[Any]) -> list[Any]:
        read = [u[at] for at in trend.reads.numeric]
        own = list(trend.basis.terms(row_of(read))[0]) if read else []
        factors = zip(domain.categorical[trend.reads.categorical], trend.level_counts, strict=True)
        levels = [np.equal(x[at], level) for at, count in factors for level in range(1, count)]
        return [[1, *own, *levels][at] for at in trend.kept]

    def _kriging(self, process: Process, beta: Array, gamma: Array, x: list[Any]) -> list[Any]:
        """f(x)'β + r(x)'γ, for each column of β and γ."""
        correlation, points = process.posterior.correlation, process.problem.sites.points
        u, reads, kernel = self._scaled(process.domain, x), correlation.reads, correlation.kernel
        point, sites = [u[at] for at in reads.numeric], points.x[:, reads.numeric]
        if len(warps := correlation.warps):
            point = [bend(each, w)[0] for each, w in zip(point, warps, strict=True)]
            sites = bend(sites, warps)[0]
        distances: list[Any] = [Symbol("s")]
        kernels = [kernel]
        if isinstance(correlation, Product):
            distances = [Symbol(f"h[{at}]") for at in range(len(point))]
            shapes = np.resize(kernel.shape_values(), len(point))
            kernels = [kernel.with_shape(each) for each in shapes[:, None]]
        codes = (x[at] for at in process.domain.categorical[reads.categorical])
        step = Sum(
            self._program.name("k"),
            [text_of(each * rho) for each, rho in zip(point, correlation.rho, strict=True)],
            np.hstack([sites * correlation.rho, points.codes[:, reads.categorical]]),
            gamma,
            [text_of(k.correlation(s)) for k, s in zip(kernels, distances, strict=True) if point],
            [
                (text_of(e), table.correlation)
                for e, table in zip(codes, correlation.tables, strict=True)
            ],
        )
        self._program.steps.append(step)
        terms = self._trend(process.problem.trend, process.domain, u, x)
        return [
            self._weighted(e, terms) + Symbol(f"{step.name}[{at}]") for at, e in enumerate(beta.T)
        ]

    def _pls(self, model: Latent, x: list[Any]) -> Any:
        slopes, expansion = model.coefficients * model.standard.factors, model.expansion
        if isinstance(expansion, Products):
            lines = self._products(expansion, model.which.tolist(), x)
        else:
            own = self._splines(expansion, x)
            lines = [
                own[first] * own[second] for first, second in expansion.parts[:, model.which].T
            ]
        return model.scale.back(self._weighted(slopes, lines) - slopes @ model.standard.means)

    def _products(self, expansion: Products, which: list[int], x: list[Any]) -> list[Any]:
        domain, terms = expansion.domain, expansion.terms
        ranges = zip(domain.numeric, expansion.origins, expansion.units, strict=True)
        numbers = row_of([self._let("u", (x[at] - low) / unit) for at, low, unit in ranges])
        own = [terms.own_terms(depth, numbers)[0] for depth in range(len(terms.bases))]
        levels = {
            (factor.name, level): np.equal(x[at], code)
            - expansion.share[factor.name, level] * expansion.is_centred
            for at, factor in zip(domain.categorical, domain.factors, strict=True)
            for code, level in enumerate(factor.levels)
        }
        offered = (terms.offered[at] for at in which)
        return [
            math.prod((levels[e] for e in t.levels), start=own[len(t.levels)][t.own])
            for t in offered
        ]

    def _splines(self, expansion: Splines, x: list[Any]) -> list[Any]:
        """The lines that the columns are products of."""
        domain, lines = expansion.domain, [1]
        scaled = self._scaled(domain, x)
        for block, value in zip(expansion.blocks, scaled, strict=False):
            lines += self._in_powers(block, value)
        for block, at in zip(expansion.blocks[len(scaled) :], domain.categorical, strict=True):
            levels = [np.equal(x[at], code) for code in range(len(block.means))]
            lines += [self._weighted(each, levels) for each in block.lines(np.eye(len(levels)))]
        return lines

    def _in_powers(self, block: Block, value: Any) -> list[Any]:
        """A cubic spline that goes on straight is exactly a sum of these powers."""

        def powers(t: Any) -> list[Any]:
            inside = t.clip(0, 1)
            beyond = [np.fmax(inside - knot, 0) ** 3 for knot in block.knots]
            return [t**0, inside, inside**2, inside**3, *beyond, np.fmin(t, 0), np.fmax(t - 1, 0)]

        ends = np.r_[-1, 0, block.knots, 1, 2]
        grid = np.linspace(ends[:-1], ends[1:], 6).ravel()
        found = np.linalg.lstsq(
            np.transpose(powers(grid)), block.lines(splines_of(grid, block.knots)).T
        )
        return [self._weighted(each, powers(value)) for each in found[0].T]
