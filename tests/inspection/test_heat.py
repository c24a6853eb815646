import numpy as np

from texsight.inspection.heat import Limits, heat_of, ranges_of

VALUES = np.random.default_rng(0).normal(size=(12, 20)).astype(np.float32)


def test_ranges_are_those_of_blocks():
    blocks = VALUES.reshape(4, 3, 4, 5)
    wanted = [each(blocks, axis=(1, 3)).ravel() for each in (np.min, np.mean, np.max)]
    np.testing.assert_allclose(ranges_of(VALUES, 4), wanted, atol=1e-6)
    assert ranges_of(VALUES, 16).shape == (3, 12 * 16)


def test_heat_is_one_at_either_limit():
    wanted = np.where(VALUES > 1, (VALUES - 1) / 4, (1 - VALUES) / 2)
    np.testing.assert_allclose(heat_of([(VALUES, Limits(1, 2, 4))], (12, 20)), wanted, atol=1e-6)
