"""The transpose of the steerable pyramid, which carries gradients back to the plane."""

import numpy as np

from texsight.imaging.arrays import Floats
from texsight.transforms.compiling import compiled
from texsight.transforms.fourier import Complex, sum_series
from texsight.transforms.steerable import Shape, oriented_gains, radial_gains, squared_gains


class Transposed:
    """Gathers gradients by a plane's parts into one by the plane.

    Each gradient is multiplied by the number of samples in its own grid.
    """

    def __init__(self, shape: Shape, orientations: int) -> None:
        self.shape, self.orientations = shape, orientations
        self._conjugate = np.zeros(shape, np.complex64)

    def bands(self, scale: int, gradients: Complex) -> None:
        """Adds those by a scale's bands, on any grid, and overwrites them.

        Each is that by the real part, less i times that by the imaginary part.
        """
        gains = oriented_gains(self.shape, scale, self.orientations)
        for band, gain in zip(gradients, gains, strict=True):
            self._add(band, gain, (-1j) ** (self.orientations - 1))

    def highpass_energy(self, coefficients: Complex, slope: float) -> None:
        """Adds that of `slope` times the mean square of the high-pass residual of a series."""
        self._gather(coefficients.conj(), squared_gains(self.shape, 0, "high"), 2 * slope)

    def lowpass(self, scale: int, gradient: Floats) -> None:
        """Adds that by a low-pass residual, on any grid."""
        self._add(gradient.astype(np.complex64), radial_gains(self.shape, scale, "low"))

    def rebuilt(self, scale: int, gradient: Floats) -> None:
        """Adds that by a rebuilt plane."""
        self._add(gradient.astype(np.complex64), squared_gains(self.shape, scale, "low"))

    def series(self) -> Complex:
        """The real part of its sum is the gradient by the plane."""
        return self._conjugate.conj()

    def _add(self, gradient: Complex, gain: Floats, phase: complex = 1) -> None:
        self._gather(sum_series(gradient), gain, phase / gradient.size)

    def _gather(self, source: Complex, gain: Floats, factor: complex) -> None:
        pairs = self._conjugate.view(np.float32)
        _add_filtered(source.view(np.float32), gain, np.complex64(factor), pairs)


@compiled
def _add_filtered(source: Floats, gain: Floats, factor: np.complex64, target: Floats) -> None:
    """Adds source × gain × factor at the gain's frequencies, whose grid is the coarsest."""
    height, width = gain.shape
    a, b, half = factor.real, factor.imag, (width + 1) // 2
    for y in range(height):
        row = y if y < (height + 1) // 2 else y - height  # Negative frequencies count from the end.
        for first, count in ((0, half), (half - width, width - half)):
            given, out = source[row][2 * first :], target[row][2 * first :]
            gains = gain[y][first:]
            for x in range(count):
                real, imaginary = given[2 * x] * gains[x], given[2 * x + 1] * gains[x]
                out[2 * x] += real * a - imaginary * b
                out[2 * x + 1] += real * b + imaginary * a
