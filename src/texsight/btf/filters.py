"""The three degradations of Filip et al."""

from texsight.btf.base import Btf
from texsight.btf.files import BtfSource, as_btf
from texsight.btf.names import FILTERS
from texsight.btf.photographs import Photographs
from texsight.options import check_choice
from texsight.quality.degradations.blur_and_noise import box

_BOX_PX = {"B": 3, "C": 5}


def degrade(btf: BtfSource, filter: str) -> Btf:
    """A BTF, or that at a path, through one of the filters of Filip et al.

    "A" keeps every other light and view. "B" and "C" average each image over 3x3 and 5x5 texels,
    when it is needed.
    """
    filter = filter.upper() if isinstance(filter, str) else filter
    check_choice("filter", filter, list(FILTERS))
    source = as_btf(btf)
    if filter == "A":
        return source.subset(source.view_set.thinned(0.5), source.light_set.thinned(0.5))
    return Photographs(
        source.view_set,
        source.light_set,
        source.size,
        source.name,
        lambda pairs: [box(image, size_px=_BOX_PX[filter]) for image in source.images(pairs)],
        source.dtype,
        source.missing(),
    )
