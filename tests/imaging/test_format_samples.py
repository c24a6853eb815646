"""Files from the wild (PngSuite, Pillow, OpenEXR), against other decoders."""

import numpy as np
import OpenImageIO as oiio
import PIL.Image
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from texsight.imaging.entry import as_image
from texsight.imaging.formats import FORMAT_OF_SUFFIX
from texsight.imaging.reading import read_image


@pytest.fixture
def samples(data_dir):
    def matching(pattern):
        paths = sorted(
            p for p in data_dir.glob(f"formats/{pattern}") if p.suffix in FORMAT_OF_SUFFIX
        )
        assert paths
        return paths

    return matching


def by_openimageio(path):
    config = oiio.ImageSpec()
    config.attribute("oiio:UnassociatedAlpha", 1)
    return oiio.ImageInput.open(str(path), config).read_image("unknown")


def by_pillow(path, like):
    with PIL.Image.open(path) as image:
        return np.asarray(
            image.convert(["L", "LA", "RGB", "RGBA"][np.atleast_3d(like).shape[2] - 1])
        )


def test_every_file_is_an_image(samples):
    assert all(as_image(path, min_side=1).dtype.isnative for path in samples("*/*"))


@pytest.mark.parametrize("pattern", ["pngsuite/*", "tiff/[!l]*", "jpeg-cmyk-icc/*"])
def test_stored_values_agree_with_openimageio(samples, pattern):
    for path in samples(pattern):
        read = np.atleast_3d(read_image(path, data=True, orient=False))
        assert_array_equal(read, by_openimageio(path), err_msg=path.name, strict=True)


@pytest.mark.parametrize(
    "pattern", ["webp/*", "jpeg-cmyk-icc/*", "tiff/lab*", "dds/unc*", "dds/DX*"]
)
def test_colours_agree_with_pillow(samples, pattern):
    for path in samples(pattern):
        read = read_image(path)
        assert_array_equal(read, by_pillow(path, read), err_msg=path.name)


def test_tga_matches_the_png_beside_it(samples):
    for path in samples("tga/200x32*.tga"):
        read = read_image(path)
        assert_array_equal(read, by_pillow(path.with_name(f"{path.stem[:-7]}.png"), read))


def test_dds_matches_the_png_beside_it(samples):
    for path in samples("dds/*.png"):
        read = read_image(path.with_suffix(".dds"), data=True)
        levels = read * 255.0 if read.dtype.kind == "f" else read  # BC6H's PNG holds linear light.
        assert_allclose(levels, by_pillow(path, read), atol=2, err_msg=path.name)


def test_all_orientations_show_one_picture(samples):
    first, *others = (read_image(path)[::8, ::8] for path in samples("exif-orientation/*"))
    assert [np.abs(other.astype(int) - first).mean() < 5 for other in others] == [True] * 7
    plain, turned = (read_image(path) for path in samples("tiff/g4_orientation*"))
    assert (plain != turned).mean() < 0.01  # The two were not made from the very same pixels.


def test_exr_is_not_clipped_to_white(samples):
    for path in samples("exr/*"):
        darkest_channel = np.atleast_3d(read_image(path)).min(axis=2)
        light = np.atleast_3d(read_image(path, data=True))
        assert (light[darkest_channel == 1] >= 0.99 * light.max()).all(), path.name


def test_a_wider_display_window_frames_the_data(samples):
    plain, framed = (read_image(path) for path in samples("exr/t0*"))
    assert_array_equal(framed, np.pad(plain, ((40, 31), (40, 41), (0, 0))))
