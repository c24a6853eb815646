"""The file, against its specification in docs/txs-format.md."""

import hashlib
import lzma
import struct
import zlib
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import texsight as ts
from texsight.coding.txs.container import from_bytes, to_bytes
from texsight.coding.txs.noise import noise_tile
from texsight.imaging.reading import decode_image
from texsight.synthesis.parametric import group_errors

PATCHES, STATISTICS = (
    Path(__file__).with_name(f"{name}-1.txs").read_bytes() for name in ("patches", "statistics")
)
LZMA = {"format": lzma.FORMAT_RAW, "filters": [{"id": lzma.FILTER_LZMA2, "dict_size": 2**20}]}


def sealed(content):
    return bytes(content) + struct.pack("<I", zlib.crc32(content))


def taken_apart(data):
    end = 28 + int.from_bytes(data[24:28], "little")
    return data[:end], bytearray(lzma.decompress(data[end:-4], **LZMA))


def tone(work, y, x):
    total, span = 0, 2 * work.guide_px
    u, v = (
        min(max(2 * at + 1 - work.guide_px, 0), span * (count - 1))
        for at, count in zip((y, x), work.guide.shape, strict=False)
    )
    for row, column in np.ndindex(work.guide.shape[:2]):
        share = max(span - abs(u - span * row), 0) * max(span - abs(v - span * column), 0)
        if share:
            total += share * work.guide[row, column].astype(int)
    return (total + span**2 // 2) // span**2


def ramp(errors):
    """A patch's weights across an overlap, from the cheapest path along it."""
    totals = errors[:, 1:-1].copy()
    for row, column in product(range(1, len(totals)), range(totals.shape[1])):
        totals[row, column] += totals[row - 1, max(column - 1, 0) : column + 2].min()
    path = [totals[-1].argmin()]
    for row in totals[-2::-1]:
        start = max(path[-1] - 1, 0)
        path.append(start + row[start : path[-1] + 2].argmin())
    return np.clip(np.arange(errors.shape[1]) - np.array(path[::-1])[:, None] + 1, 0, 4)


def by_the_specification(plan):
    picture = decode_image(plan.picture).astype(int)
    canvas = picture.copy()
    for work in plan.patchworks:
        block, overlap, side = work.block_px, work.overlap_px, work.patch_px
        layer, patches, zone = (
            np.zeros(np.add(picture.shape, (2 * side, 2 * side, 0)), int),
            {},
            2 * overlap,
        )
        blocks = sorted(
            {(y * 16 // block, x * 16 // block) for y, x in np.argwhere(work.cells).tolist()}
        )
        for (row, column), (top, left), gain in zip(
            blocks, work.corners, work.gains.tolist(), strict=True
        ):
            patch = patches[row, column] = np.zeros((side, side, 3), int)
            for y, x in np.ndindex(side, side):
                detail = picture[top + y, left + x] - tone(work, top + y, left + x)
                ground = tone(work, row * block - overlap + y, column * block - overlap + x)
                patch[y, x] = np.clip(ground + (gain * detail + 8) // 16, 0, 255)
            weight = np.full((side, side), 4)
            if (other := patches.get((row, column - 1))) is not None:
                weight[:, :zone] = ramp(((patch[:, :zone] - other[:, -zone:]) ** 2).sum(axis=2))
            if (other := patches.get((row - 1, column))) is not None:
                across = ramp(((patch[:zone] - other[-zone:]) ** 2).sum(axis=2).T).T
                weight[:zone] = np.minimum(weight[:zone], across)
            part = layer[row * block :, column * block :][:side, :side]
            part[:] = (part * (4 - weight[..., None]) + patch * weight[..., None] + 2) // 4
        own = np.argwhere(np.kron(work.cells, np.ones((16, 16))))
        for y, x in np.ndindex(plan.size):
            share = (
                max(5 - np.abs(own - (y, x)).max(axis=1).min(), 0)
                if abs(own[:, 0] - y).min() < 5
                else 0
            )
            canvas[y, x] = (
                canvas[y, x] * (5 - share) + layer[y + overlap, x + overlap] * share + 2
            ) // 5
    return canvas


def test_frozen_patches_give_the_same_pixels_for_ever():
    image = ts.unpack(PATCHES)
    assert hashlib.sha256(image.tobytes()).hexdigest()[:32] == "a3dc4e79953873ae0776f52aaf7a7023"
    assert_array_equal(image, by_the_specification(from_bytes(PATCHES)))


def test_frozen_statistics_are_met_within_the_stated_tolerance():
    noise = from_bytes(STATISTICS).patchworks[0].noise
    tile = noise_tile(noise)[..., 0]
    errors = list(group_errors(ts.portilla_statistics(0.5 + tile / 255), noise.statistics).values())
    assert np.median(errors) < 0.05
    assert max(errors) < 0.25
    assert ts.unpack(STATISTICS).std() == pytest.approx(18.5, rel=0.1)


@pytest.mark.parametrize("data", [PATCHES, STATISTICS], ids=["patches", "statistics"])
def test_a_file_is_written_as_it_was_read(data):
    assert taken_apart(to_bytes(from_bytes(data))) == taken_apart(data)


def test_every_truncation_and_changed_byte_is_refused():
    for at in range(len(PATCHES)):
        changed = PATCHES[:at] + bytes([PATCHES[at] ^ 0x10]) + PATCHES[at + 1 :]
        for data in (PATCHES[:at], changed):
            with pytest.raises(ts.FileError, match=r"checksum|not a \.txs|later texsight"):
                ts.unpack(data)


def test_later_and_absurd_files_are_refused_by_name(tmp_path):
    with pytest.raises(ts.FileError, match="version 2, from a later texsight"):
        ts.unpack(PATCHES[:4] + b"\2")
    for side, cause in ((2**32 - 1, "over the limit"), (2**14, "too much"), (2**13, "too soon")):
        with pytest.raises(ts.FileError, match=cause):
            ts.unpack(sealed(PATCHES[:5] + struct.pack("<II", side, side) + PATCHES[13:-4]))
    start, side = taken_apart(PATCHES)
    with pytest.raises(ts.FileError, match="past its end"):
        ts.unpack(sealed(start + lzma.compress(side + bytes(2**22), **LZMA)))
    with pytest.raises(ts.FileError, match=r"gone\.txs: there is no such file"):
        ts.unpack(tmp_path / "gone.txs")


CHANGES = st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=4)


def decodes_or_is_refused(data):
    try:
        found = ts.open_packed(data)
    except ts.FileError as error:
        cause = str(error)
    else:
        assert found.image.shape[:2] == found.mask.shape == struct.unpack_from("<II", data, 5)
        return
    assert len(cause.splitlines()) == 1


@settings(max_examples=200, deadline=None, derandomize=True)
@given(CHANGES, st.sampled_from([28, 60, len(PATCHES) - 4]))
def test_a_changed_file_with_a_true_checksum_does_no_harm(changes, reach):
    content = bytearray(PATCHES[:-4])
    for at, value in changes:
        content[at % reach] = value
    decodes_or_is_refused(sealed(content))


@settings(max_examples=200, deadline=None, derandomize=True)
@given(CHANGES, st.sampled_from([40, 200, 10**6]))
def test_neither_do_changed_regions(changes, reach):
    start, side = taken_apart(PATCHES)
    for at, value in changes:
        side[at % min(reach, len(side))] = value
    decodes_or_is_refused(sealed(start + lzma.compress(side, **LZMA)))


@settings(max_examples=8, deadline=None, derandomize=True)
@given(CHANGES)
def test_nor_changed_statistics(changes):
    start, side = taken_apart(STATISTICS)
    for at, value in changes:
        side[-1 - at % 3000] = value
    decodes_or_is_refused(sealed(start + lzma.compress(side, **LZMA)))
