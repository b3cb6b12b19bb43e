"""Variations on a good model: every installed kernel and trend, and milder transforms."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from surrolab.core.errors import InputError
from surrolab.core.extension import Basis, Kernel
from surrolab.core.extension.plugin import Nonsense, blaming
from surrolab.core.model.auto.candidate import Candidate, Workshop, best
from surrolab.core.model.kriging.layout import Form
from surrolab.core.numerics import threads

_MOST_PRODUCT_INPUTS = 30  # the product form costs time in proportion
_CLOSE = 0.2  # in AIC, for each run
_RUNS_PER_TERM = 3
_RUNS_PER_LEVEL = 6
_FIRST_STEPS = 4
_VARIED_FURTHER = 3


class Rivals:
    def __init__(self, shop: Workshop) -> None:
        self._shop, self._runs = shop, len(shop.ground.sites)
        self.notices: list[str] = []  # of the plugins that failed

    def of(self, lead: Candidate) -> Iterator[Candidate | None]:
        shop, layout = self._shop, lead.layout
        counts = [layout.level_counts[at] for at in layout.reads.categorical]
        if max(counts, default=0) > 2 and sum(counts) * _RUNS_PER_LEVEL <= self._runs:
            yield (latent := shop.vary(lead, level_model="latent"))
            lead = best(lead, latent)

        kinds = [lead]
        for other in filter(None, self._kernels(lead)):
            kinds.append(other)
            yield other
        kinds.sort(key=lambda each: each.aic)
        yield from self._all(
            [
                partial(self._with_trend, kinds[0], name)
                for name, basis in Basis.variants().items()
                if basis.is_tried
            ]
        )

        # The likeliest transforms do not always predict best, least of all beyond the runs.
        bend, changes = lead.transform.bend, list[tuple[Candidate, dict[str, Any]]]()
        for each in kinds[:_VARIED_FURTHER]:
            if abs(bend) > 1:
                changes.append((each, {"bend": bend / 2}))
            if bend:
                changes.append((each, {"bend": 0}))
            if each.layout.warped:
                changes.append((each, {"bend": 0, "warped": False}))
        if bend and layout.warped:
            changes.append((lead, {"warped": False}))
        yield from self._all([partial(shop.vary, like, **change) for like, change in changes])

    def _kernels(self, lead: Candidate) -> Iterator[Candidate | None]:
        layout = lead.layout
        if not layout.inputs:
            return
        allowed: list[Form] = ["radial"]
        if layout.inputs <= _MOST_PRODUCT_INPUTS:
            allowed.append("product")
        forms = [layout.form]
        if layout.inputs > 1 and (other := next((f for f in allowed if f != layout.form), None)):
            yield (twin := self._raced(lead, form=other))
            if twin and twin.aic < lead.aic + _CLOSE * self._runs:
                forms = [other] if twin.aic < lead.aic - _CLOSE * self._runs else [*forms, other]
        kernels = [Kernel.choose(name) for name in Kernel.variants() if name != layout.kernel.name]
        yield from self._all(
            [
                partial(self._raced, lead, kernel=kernel, form=form)
                for kernel in kernels
                for form in (forms if kernel.default_form == "radial" else [kernel.default_form])
                if form in allowed and (form == "product" or layout.inputs <= kernel.radial_up_to)
            ]
        )

    def _raced(self, lead: Candidate, **layout: Any) -> Candidate | None:
        """Only one that comes close in a few steps is taken to its optimum."""
        rival = self._shop.vary(lead, steps=_FIRST_STEPS, **layout)
        is_close = rival and rival.aic < lead.aic + _CLOSE * self._runs
        return best(rival, self._shop.vary(rival)) if rival and is_close else rival

    def _with_trend(self, lead: Candidate, name: str) -> Candidate | None:
        trend = self._shop.trend(Basis.choose(name), lead.layout)
        is_affordable = 1 < len(trend) <= self._runs / _RUNS_PER_TERM
        return self._shop.vary(lead, trend=trend) if is_affordable else None

    def _all(self, fits: list[Callable[[], Candidate | None]]) -> list[Candidate | None]:
        return threads.fits_side_by_side(self._forgiving, fits, self._runs)

    def _forgiving(self, fit: Callable[[], Candidate | None]) -> Candidate | None:
        """The user asked for none of these in particular, so none may spoil the whole."""
        try:
            with blaming():
                return fit()
        except Nonsense as error:
            self.notices.append(f"{error} Auto went on without it.")
        except InputError:  # it does not suit these runs: it has too many terms, say
            pass
        return None
