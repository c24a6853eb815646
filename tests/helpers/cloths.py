"""Surfaces for the tests of inspection."""

import cv2
import numpy as np


def cloth(size=(256, 256), seed=0):
    """Stretched by up to 5%, unevenly lit and noisy."""
    y, x = np.indices(size)
    u, v = (x + 3 * np.sin(x / 60 + y / 200 + seed)) / 21, (y + 3 * np.sin(y / 70)) / 17
    weave = 0.5 + 0.3 * np.tanh(3 * np.sin(2 * np.pi * u) * np.sin(2 * np.pi * v))
    noise = np.random.default_rng(seed).normal(0, 0.02, size)
    return (weave * (0.85 + 0.15 * np.cos(x / 150)) + noise).clip(0, 1)


def holed(image, y, x, radius=6):
    return cv2.circle(image.copy(), (x, y), radius, 0, -1)


def centres(found):
    return sorted((box.top + box.height / 2, box.left + box.width / 2) for box in found.boxes)
