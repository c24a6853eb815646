"""Judging a texture against another, and degrading one on purpose."""

from typing import TYPE_CHECKING

from texsight.families import Family

if TYPE_CHECKING:
    from collections.abc import Callable

    from texsight.imaging.arrays import Image
    from texsight.quality.metric import Metric

METRICS: "Family[Metric]" = Family(
    "metric",
    {
        "texture": "texsight.quality.metrics.texture:TEXTURE",
        "fidelity": "texsight.quality.metrics.fidelity:FIDELITY",
        "psnr": "texsight.quality.metrics.psnr:PSNR",
        "ssim": "texsight.quality.metrics.ssim:SSIM",
        "msssim": "texsight.quality.metrics.ssim:MS_SSIM",
        "vdp": "texsight.quality.metrics.vdp:VDP",
        "cwssim": "texsight.quality.metrics.cwssim:CW_SSIM",
        "wcwssim": "texsight.quality.metrics.cwssim:WEIGHTED_CW_SSIM",
        "stsim": "texsight.quality.metrics.stsim:STSIM",
        "stsim1": "texsight.quality.metrics.stsim:STSIM_1",
        "stsim2": "texsight.quality.metrics.stsim:STSIM_2",
        "parametric": "texsight.quality.metrics.parametric:PARAMETRIC",
        "tqm": "texsight.quality.metrics.tqm:TQM",
        "car": "texsight.quality.metrics.described:CAR",
        "lbp": "texsight.quality.metrics.described:LBP",
        "gabor": "texsight.quality.metrics.described:GABOR",
        "opponent-gabor": "texsight.quality.metrics.described:OPPONENT_GABOR",
    },
)
REDUCED_METRICS = "texture", "tqm"
"""Those that have a signature."""

# A member takes an image that `as_image` has checked, and options by keyword. It returns a new
# image of the same type and channels.
DEGRADATIONS: "Family[Callable[..., Image]]" = Family(
    "degradation",
    {
        "box": "texsight.quality.degradations.blur_and_noise:box",
        "blur": "texsight.quality.degradations.blur_and_noise:blur",
        "noise": "texsight.quality.degradations.blur_and_noise:noise",
        "jpeg": "texsight.quality.degradations.compression:jpeg",
        "jpeg2000": "texsight.quality.degradations.compression:jpeg2000",
        "affine1": "texsight.quality.degradations.warps:affine1",
        "affine2": "texsight.quality.degradations.warps:affine2",
        "hue": "texsight.quality.degradations.colours:hue",
        "saturation": "texsight.quality.degradations.colours:saturation",
        "contrast": "texsight.quality.degradations.colours:contrast",
    },
)
