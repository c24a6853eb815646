"""The largest rectangle within a mask."""

import numpy as np
from numpy.typing import NDArray

from texsight.transforms.compiling import compiled
from texsight.transforms.tiling import Window


def largest_window(mask: NDArray[np.bool_], least: int) -> Window | None:
    """Of those with sides of at least `least`, if there is one."""
    scratch = np.zeros((2, mask.shape[1] + 1), np.int64)
    top, bottom, left, right = _largest_rectangle(mask.astype(np.uint8), least, *scratch)
    return None if top == bottom else (slice(top, bottom), slice(left, right))


@compiled
def _largest_rectangle(
    mask: NDArray[np.uint8], least: int, heights: NDArray[np.int64], stack: NDArray[np.int64]
) -> tuple[int, int, int, int]:
    """Row by row, under the columns of usable pixels that end there."""
    best, most = (0, 0, 0, 0), 0
    for y in range(len(mask)):
        depth = 0
        for x in range(len(heights)):
            heights[x] = heights[x] + 1 if x < mask.shape[1] and mask[y, x] else 0
            while depth and heights[stack[depth - 1]] >= heights[x]:
                depth -= 1
                height, left = heights[stack[depth]], stack[depth - 1] + 1 if depth else 0
                if min(height, x - left) >= least and height * (x - left) > most:
                    best, most = (y + 1 - height, y + 1, left, x), height * (x - left)
            stack[depth] = x
            depth += 1
    return best
