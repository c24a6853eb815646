import numpy as np

from texsight.inspection.periodic import _excess


def test_excess_is_the_distance_from_the_middle_half():
    copies = np.random.default_rng(0).normal(size=(9, 500)).astype(np.float32)
    own, ordered = copies[0], np.sort(copies[1:], axis=0)
    np.testing.assert_allclose(_excess(own, copies[1:]), own - own.clip(ordered[2], ordered[5]))
