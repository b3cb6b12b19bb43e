"""The runs of one output, made ready for the engine. Any number of fits can share them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.errors import InputError
from surrolab.core.model.kriging.points import Domain
from surrolab.core.model.kriging.sites import Sites
from surrolab.core.model.predictor import Scale
from surrolab.core.runs.columns import first_alike, first_near
from surrolab.core.runs.runs import Sample

MOST_SITES = 500_000


@dataclass(frozen=True)
class Ground:
    sample: Sample
    domain: Domain
    first: Integers  # for each run, the first one with the same inputs
    site: Integers  # of each run
    scale: Scale
    sites: Sites

    @classmethod
    def of(cls, sample: Sample, *, exact: bool = False, merge_near: bool = False) -> Self:
        """`merge_near`: whether inputs that agree but for rounding make one site."""
        domain = Domain.covering(sample.inputs, sample.x)
        first = (first_near if merge_near else first_alike)(sample.x[:, domain.used])
        _check_runs(sample, first, exact=exact)
        if sample.variances is not None and exact:
            raise InputError("Known noise variances leave no place for 'exact' or a nugget.")
        return cls._gathered(sample, domain, first)

    @classmethod
    def _gathered(cls, sample: Sample, domain: Domain, first: Integers) -> Self:
        site = (np.cumsum(first == np.arange(len(first))) - 1)[first]

        scale = Scale.of(sample.y)
        with np.errstate(over="ignore"):
            variances = (
                None if sample.variances is None else sample.variances / scale.unit / scale.unit
            )
        if variances is not None and variances.max() > 1e12:
            raise InputError(
                f"The noise variances of '{sample.output}' dwarf it: check their units."
            )
        sites = Sites.gather(domain.points(sample.x), scale.forward(sample.y), site, variances)
        if sample.peers is not None:  # each has a noise of its own size, so the scatter is left out
            sites = replace(sites, replicates=0, scatter=0.0, peers=site_means(sample.peers, site))
        return cls(sample, domain, first, site, scale, sites)

    def part(self, runs: Mask) -> Self:
        """Some of the runs, on the same scales of the inputs."""
        return self._gathered(
            self.sample.part(runs), self.domain, first_alike(self.site[runs, None].astype(float))
        )

    def with_output(self, y: Array, variances: Array | None) -> Self:
        return self._gathered(
            replace(self.sample, y=y, variances=variances), self.domain, self.first
        )

    def some_sites(self, count: int, rng: np.random.Generator) -> Self:
        """The runs at no more than so many sites, drawn at random."""
        if len(self.sites) <= count:
            return self
        return self.part(rng.permutation(len(self.sites))[self.site] < count)

    def notices(self) -> list[str]:
        sample, domain, notices = self.sample, self.domain, []
        if idle := [each.name for at, each in enumerate(sample.inputs) if at not in domain.used]:
            notices.append(f"constant over the runs, and so not used: {wording.listing(idle)}.")
        for position, factor in zip(domain.categorical, domain.factors, strict=True):
            runs = np.bincount(sample.x[:, position].astype(int), minlength=len(factor.levels))
            if absent := [level for level, n in zip(factor.levels, runs, strict=True) if not n]:
                notices.append(f"no usable run has {factor.name} = {wording.listing(absent)}.")
        if len(repeats := sample.rows[self.first != np.arange(len(self.first))]):
            fate = "which measure the noise" if self.sites.replicates else "merged with their twins"
            counted = wording.count(len(repeats), "repeated run")
            notices.append(f"{counted} ({wording.rows(repeats)}), {fate}.")
        if len(sample.y) <= len(domain.used) + 1:
            notices.append(
                f"{len(sample.y)} runs are too few to tell {len(domain.used)} inputs apart."
            )
        return notices


def site_means(values: Array, site: Integers) -> Array:
    """A row for each column of the runs' values."""
    return np.array([np.bincount(site, each) for each in values.T]) / np.bincount(site)


def _check_runs(sample: Sample, first: Integers, *, exact: bool) -> None:
    distinct = np.count_nonzero(first == np.arange(len(first)))
    if distinct > MOST_SITES:
        raise InputError(
            f"'{sample.output}' has {distinct:,} distinct runs, and kriging takes at most "
            f"{MOST_SITES:,}. Fit a part of them, and keep the rest as a test table."
        )
    if exact and len(conflicts := np.flatnonzero(sample.y != sample.y[first])):
        groups = (sample.rows[first == each] for each in np.unique(first[conflicts])[:5])
        raise InputError(
            f"No model can pass through every run of '{sample.output}': the same inputs give "
            f"different values in {'; '.join(map(wording.rows, groups))}. Let the noise be "
            "estimated, or remove these runs."
        )
