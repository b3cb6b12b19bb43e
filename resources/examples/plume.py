"""The simulator behind the example: a spill that spreads through an aquifer towards three wells.

A mass M released at once over the thickness b of a uniform aquifer gives, at time t,

    C = M / (4π n b t √(Dx Dy)) · exp(−(x − v t/R)² R / (4 Dx t) − y² R / (4 Dy t) − λt)

with porosity n, pore velocity v, dispersion Dx and Dy, retardation R and decay rate λ.
Run this file to write plume.csv again from the bounds in plume.toml.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from surrolab.core.arrays import Array
from surrolab.core.inputs.study_file import read_space

SORPTION = {"sand": 1.0, "loam": 1.6, "clay": 2.5}  # of the fine fraction, relative to sand
YEARS = np.geomspace(0.05, 500, 4000)[:, None]


def concentration(cases: pd.DataFrame, x: float, y: float) -> Array:
    """In mg/L, at x metres downstream and y to the side: a row for each of YEARS."""
    p = {name: cases[name].to_numpy(float) for name in cases.columns.drop("matrix")}
    velocity = 365.25 * p["conductivity"] * p["gradient"] / p["porosity"]
    sorbed = p["density"] * p["kd"] * cases["matrix"].map(SORPTION).to_numpy(float)
    retardation = 1 + sorbed / p["porosity"]
    along = p["dispersivity"] * velocity + p["diffusion"]
    across = p["dispersivity"] * p["transverse_ratio"] * velocity + p["diffusion"]
    time = YEARS / retardation
    spread = (x - velocity * time) ** 2 / (4 * along * time) + y**2 / (4 * across * time)
    volume = 4 * np.pi * p["porosity"] * p["thickness"] * YEARS * np.sqrt(along * across)
    return 1000 * p["mass"] / volume * np.exp(-spread - np.log(2) * YEARS / p["half_life"])


def simulate(cases: pd.DataFrame) -> pd.DataFrame:
    far = concentration(cases, 400, 10)
    exposure = np.trapezoid(far, YEARS, axis=0)
    return pd.DataFrame(
        {
            "peak_near": concentration(cases, 80, 0).max(axis=0),
            "peak_side": concentration(cases, 150, 35).max(axis=0),
            "peak_far": far.max(axis=0),
            "arrival_far": np.trapezoid(far * YEARS, YEARS, axis=0) / exposure,
            "exposure_far": exposure,
        }
    )


if __name__ == "__main__":
    space = read_space(Path(__file__).with_suffix(".toml"))
    cases = space.sample(200, seed=0).map(lambda x: x if isinstance(x, str) else float(f"{x:.4g}"))
    runs = cases.join(simulate(cases))
    units = [each.unit for each in space.inputs.values()] + 3 * ["mg/L"] + ["years", "mg·years/L"]
    runs.columns = pd.MultiIndex.from_arrays([runs.columns, [f"[{unit or '-'}]" for unit in units]])
    runs.to_csv(Path(__file__).with_suffix(".csv"), index=False, float_format="%.6g")
