"""The order in which Auto tries its candidates, and on which runs."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from surrolab.core.handle import Handle
from surrolab.core.model.auto import scouting, stacking
from surrolab.core.model.auto.candidate import Candidate, Workshop
from surrolab.core.model.auto.rivals import Rivals
from surrolab.core.model.kriging.ground import Ground
from surrolab.core.model.kriging.search import SHORT, SPREAD_FROM, Search
from surrolab.core.numerics import threads

EXPLORED_SITES = 800  # of more, so many are drawn, and only the winners are fitted to all
_LEAST_SITES = 10  # fewer cannot tell models apart
_PERFECT = 1e-8  # a leave-one-out error that leaves nothing to gain
_MOST_MEMBERS = 5  # besides the cautious one
_MEMBER_SITES = 6000  # those of all members together, as each costs their cube


class Contest:
    def __init__(self, ground: Ground, search: Search, handle: Handle) -> None:
        self._shop, self._handle = Workshop(ground, search), handle
        self.tried: list[Candidate] = []
        self.notices: list[str] = []

    def run(
        self, watch: Callable[[list[Candidate]], None] = lambda _: None
    ) -> dict[Candidate, float]:
        """The winners with their weights; none if no model could be made exact."""
        shop = self._shop

        def enter(candidates: Iterator[Candidate | None]) -> list[Candidate]:
            start = len(self.tried)
            for each in candidates:
                if each and each not in self.tried:
                    self.tried.append(each)
                    watch(self.tried)
            return self.tried[start:]

        some = shop.ground.some_sites(EXPLORED_SITES, np.random.default_rng(shop.search.seed))
        with threads.blas():
            finalists = enter(self._explored(Workshop(some, shop.search)))
        if some is not shop.ground:
            with threads.blas(spread=len(shop.ground.sites) >= SPREAD_FROM):
                finalists = enter(self._on_all_runs(finalists))
        return stacking.weights(finalists, _MOST_MEMBERS) if finalists else {}

    def parties(self, winners: dict[Candidate, float]) -> list[dict[Candidate, float]]:
        """The winners; plain kriging; and one length scale for all inputs, which cannot overfit."""
        plain = self.tried[0]
        sober = (
            self._shop.vary(plain, form="isotropic", steps=None)
            if plain.layout.inputs > 1
            else None
        )
        self.tried += filter(None, [sober])
        return [winners, {plain: 1.0}, {sober or plain: 1.0}]

    def _explored(self, shop: Workshop) -> Iterator[Candidate | None]:
        if not np.ptp(shop.ground.sample.y):  # a part of the runs, without the few that differ
            return
        yield (lead := shop.plain())
        if lead and (len(shop.ground.sites) < _LEAST_SITES or lead.found.error < _PERFECT):
            return
        if shop.search.exact:
            # Inputs and transforms are best judged with noise to absorb what is not explained.
            free = Workshop(shop.ground, replace(shop.search, exact=False))
            _, scouted = scouting.first_and_last(free, self._handle)
            whole = shop.ground.domain.whole
            exact = (shop.vary(scouted, reads=whole, steps=each) for each in (SHORT, None))
            yield (lead := next(filter(None, exact), lead))
        elif lead:
            for stage in scouting.stages(shop, lead, self._handle):
                yield (lead := stage)
        if lead:
            rivals = Rivals(shop)
            yield from rivals.of(lead)
            self.notices += sorted(set(rivals.notices))

    def _on_all_runs(self, explored: list[Candidate]) -> Iterator[Candidate | None]:
        """An input that seemed idle in a part of the runs may show in all, so each is back."""
        shop = self._shop
        yield shop.plain()
        most = min(max(_MEMBER_SITES // len(shop.ground.sites), 1), _MOST_MEMBERS)
        for each in list(stacking.weights(explored, most) if explored else ())[:most]:
            if each is not explored[0]:
                yield shop.vary(each, reads=shop.ground.domain.whole)
