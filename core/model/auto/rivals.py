"""Variations on a good model: every installed kernel and trend, and milder transforms."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from surrolab.core.errors import InputError
from surrolab.core.extension import Basis, Kernel
from surrolab.core.extension.plugin import Nonsense, blaming
from surrolab.core.model.auto.candidate import Candidate, Workshop, best
from surrolab.core.model.kriging.layout import Form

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
        yield from self._trends(kinds[0])

        # The likeliest transforms do not always predict best, least of all beyond the runs.
        bend = lead.transform.bend
        for each in kinds[:_VARIED_FURTHER]:
            if abs(bend) > 1:
                yield shop.vary(each, bend=bend / 2)
            if bend:
                yield shop.vary(each, bend=0)
            if each.layout.warped:
                yield shop.vary(each, bend=0, warped=False)
        if bend and layout.warped:
            yield shop.vary(lead, warped=False)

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
        for name in [name for name in Kernel.variants() if name != layout.kernel.name]:
            kernel = Kernel.choose(name)
            for form in forms if kernel.default_form == "radial" else [kernel.default_form]:
                if form in allowed and (form == "product" or layout.inputs <= kernel.radial_up_to):
                    with self._forgiving():
                        yield self._raced(lead, kernel=kernel, form=form)

    def _raced(self, lead: Candidate, **layout: Any) -> Candidate | None:
        """Only one that comes close in a few steps is taken to its optimum."""
        rival = self._shop.vary(lead, steps=_FIRST_STEPS, **layout)
        is_close = rival and rival.aic < lead.aic + _CLOSE * self._runs
        return best(rival, self._shop.vary(rival)) if rival and is_close else rival

    def _trends(self, lead: Candidate) -> Iterator[Candidate | None]:
        for name in Basis.variants():
            with self._forgiving():
                trend = self._shop.trend(Basis.choose(name), lead.layout)
                if 1 < len(trend) <= self._runs / _RUNS_PER_TERM:
                    yield self._shop.vary(lead, trend=trend)

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        """The user asked for none of these in particular, so none may spoil the whole."""
        try:
            with blaming():
                yield
        except Nonsense as error:
            self.notices.append(f"{error} Auto went on without it.")
        except InputError:  # it does not suit these runs: it has too many terms, say
            pass
