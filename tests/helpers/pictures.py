"""Pictures that everything must take, and the ways of storing one."""

import numpy as np

import texsight as ts


def with_alpha(image):
    return np.dstack([image, np.full(image.shape[:2], 255, np.uint8)])


WALL = ts.samples.material("bricks", size=(70, 131), lattice=((0, 24), (12, 12))).image
WORN = ts.degrade(ts.degrade(WALL, "blur", sigma_px=1), "noise", sigma=0.03)

STORAGES = {
    "float": lambda image: image / 255,
    "16-bit": lambda image: (image.astype(np.uint16) * 257).astype(">u2"),
    "strided": lambda image: np.asfortranarray(image.repeat(2, axis=1)[::-1])[::-1, ::2],
    "rgba": with_alpha,
}

_noise = np.random.default_rng(0).random((32, 1500, 4))
HARD = {
    "black": np.zeros((32, 32), np.uint8),
    "flat": np.full((33, 47, 3), (0.37, 1, 0)),
    "clear": np.zeros((40, 35, 4), np.uint16),
    "holed": _noise[:, :45, :2],
    "stripes": np.indices((45, 64))[1] % 32 < 16,
    "long": _noise[..., :3],
    "tall": _noise[:, :700, 0].T,
}
for _picture in WALL, WORN, *HARD.values():
    _picture.flags.writeable = False  # No function may change its input.
