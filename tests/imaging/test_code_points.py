"""Colour spaces named by numbers, against closed forms."""

import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from btfs import linear, srgb
from numpy.testing import assert_allclose, assert_array_equal

from texsight.imaging.reading import decode_image

TO_SRGB = {
    1: np.eye(3),
    9: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    12: [[1.22494, -0.22494, 0], [-0.04206, 1.04206, 0], [-0.01964, -0.07864, 1.09827]],
}


def png(pixels, primaries, transfer):
    content, chunk = imagecodecs.png_encode(pixels), b"cICP" + bytes([primaries, transfer, 0, 1])
    return content[:33] + struct.pack(">I8sI", 4, chunk, zlib.crc32(chunk)) + content[33:]


def avif(pixels, primaries, transfer):
    return imagecodecs.avif_encode(pixels, primaries=primaries, transfer=transfer, speed=10)


@pytest.mark.parametrize("encode", [png, avif])
@pytest.mark.parametrize(("primaries", "transfer"), [(12, 13), (9, 1), (1, 8), (12, 4)])
def test_colours_are_converted_at_their_depth_and_data_is_not(ramps, encode, primaries, transfer):
    content = encode(pixels := ramps // 2 + 64, primaries, transfer)
    light = {8: pixels / 255, 4: (pixels / 255) ** 2.2}.get(transfer, linear(pixels))
    found, expected = decode_image(content), (light @ np.transpose(TO_SRGB[primaries])).clip(0, 1)
    assert found.dtype == np.uint8
    assert_allclose(linear(found), expected, atol=0.008)
    assert_array_equal(decode_image(content, data=True), pixels)


@pytest.mark.parametrize("codes", [(1, 13), (2, 2), (1, 1), (99, 99)])
def test_srgb_and_unknown_codes_change_no_bit(noise, codes):
    assert_array_equal(decode_image(png(pixels := noise((9, 9, 4), "uint16"), *codes)), pixels)


def test_linear_grey_stays_grey(noise):
    pixels = noise((9, 9), "uint16")
    assert_allclose(decode_image(png(pixels, 1, 8)) / 65535, srgb(pixels / 65535), atol=1e-3)


@pytest.mark.parametrize(
    ("transfer", "signal", "light"),
    [(16, 0.5807, 1), (16, 0.5081, 100 / 203), (18, 0.75, 1), (18, 0.5, 1 / 12 / 0.265)],
)
@pytest.mark.parametrize("channels", [2, 4])
def test_high_dynamic_range_is_light_with_diffuse_white_at_1(transfer, signal, light, channels):
    pixels = np.full((4, 4, channels), round(signal * 65535), np.uint16)
    found = decode_image(png(pixels, 9, transfer))
    assert_allclose(found[..., :-1], srgb(light), atol=2e-3)
    assert_allclose(found[..., -1], signal, atol=1e-4)
