"""The method ``"portilla"``, from an exemplar or from its statistics alone."""

from typing import Any

import numpy as np

from texsight.descriptors.portilla_groups import PortillaStatistics
from texsight.errors import OptionError
from texsight.imaging.arrays import Image, has_alpha, stored_as
from texsight.imaging.masks import Mask
from texsight.synthesis.job import Job
from texsight.synthesis.parametric import DEFAULT_ORIENTATIONS, DEFAULT_SCALES, portilla_synthesis
from texsight.synthesis.results import Synthesis


def portilla(
    job: Job,
    *,
    scales: int = DEFAULT_SCALES,
    orientations: int = DEFAULT_ORIENTATIONS,
    iterations: int | None = None,
    exemplar_wraps: bool = False,
) -> Synthesis:
    """Noise that is given the exemplar's statistics (Portilla and Simoncelli 2000)."""
    if job.needs_patches:
        raise OptionError(f"'portilla' cannot carry {job.needs_patches}; use 'auto' or 'graphcut'")
    options = {"scales": scales, "orientations": orientations, "iterations": iterations}
    mask = None if job.usable.all() else job.usable
    return fitted_noise(
        job.exemplar, job.size, job.seed, mask, exemplar_wraps=exemplar_wraps, **options
    )


def fitted_noise(
    source: Image | PortillaStatistics,
    size: tuple[int, int],
    seed: int,
    mask: Mask | None = None,
    **options: Any,
) -> Synthesis:
    """With the exemplar's depth and channels, or at 8 bits if there are only statistics."""
    made = portilla_synthesis(source, size, seed=seed, mask=mask, **options)
    exemplar = None if isinstance(source, PortillaStatistics) else source
    if exemplar is None:
        image = stored_as(made.pixels, np.dtype(np.uint8))
    else:
        values = np.ones((*size, np.atleast_3d(exemplar).shape[2]), np.float32)
        values[..., : values.shape[2] - has_alpha(exemplar)] = np.atleast_3d(made.pixels)
        image = stored_as(values, exemplar.dtype).reshape(*size, *exemplar.shape[2:])
    return Synthesis(
        image=image,
        method="portilla",
        seed=seed,
        settings=options | {"iterations": made.iterations},
        exemplar=exemplar,
        statistics=made.statistics,
        errors=made.errors,
        converged=made.converged,
    )
