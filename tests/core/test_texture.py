import numpy as np
import pytest

import surrolab as sl
from surrolab.core.analysis.texture import texture

import textbook


@pytest.mark.parametrize("product", [False, True])
def test_the_pictures_of_a_kernel_have_its_correlations(product):
    kernel = sl.Kernel.choose("matern52")
    drawn = [texture(kernel, 0.05, product=product, seed=seed) for seed in range(60)]
    assert drawn[0].correlation == pytest.approx(textbook.matern52(drawn[0].x / 0.05))
    paths, surfaces = (
        np.vstack([each.paths for each in drawn]),
        np.array([e.surface for e in drawn]),
    )
    one = textbook.matern52(1)
    assert [np.mean(paths**2), np.mean(paths[:, 20:] * paths[:, :-20])] == pytest.approx(
        [1, one], abs=0.06
    )
    diagonal = one**2 if product else textbook.matern52(2**0.5)
    assert np.mean(surfaces[:, 4:, 4:] * surfaces[:, :-4, :-4]) == pytest.approx(diagonal, abs=0.02)
