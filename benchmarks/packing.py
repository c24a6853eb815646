"""`segment` on mosaics, and `pack` beside `compress`: python benchmarks/packing.py DATA"""

import sys
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from mosaics import share_right, voronoi_mosaic
from tables import machine, publish, read_rows
from timing import best_ms

import texsight as ts

STATIONARY = 0.85


def stationarity(image: np.ndarray) -> float:
    return ts.segment(image, 1).regions[0].stationarity


def segmentation(data: Path) -> None:
    sets = {"Outex": [], "Prague": []}
    for row in read_rows(data / "mosaics" / "mosaics.csv"):
        image, colours = (ts.read_image(data / "mosaics" / row[key]) for key in ("image", "truth"))
        truth = np.unique(
            colours.reshape(image.shape[0] * image.shape[1], -1), axis=0, return_inverse=True
        )
        sets[row["image"].split("_")[0].title()].append((image, truth[1].reshape(image.shape[:2])))
    brodatz = [
        np.atleast_3d(ts.read_image(f))[..., 0] for f in sorted(data.glob("textures/brodatz/*"))
    ]
    pool = [image for image in brodatz if stationarity(image) >= STATIONARY]
    random = np.random.default_rng(2027)
    sets[f"1 to 8 of {len(pool)} stationary Brodatz textures"] = [
        voronoi_mosaic([pool[n] for n in random.choice(len(pool), count, False)], random, 512)
        for count in list(range(1, 9)) * 10
    ]
    rows = []
    for name, mosaics in sets.items():
        right = [share_right(ts.segment(a, int(b.max()) + 1).labels, b) for a, b in mosaics]
        misses = np.array([ts.segment(a).labels.max() - b.max() for a, b in mosaics])
        shares = [f"{np.mean(np.abs(misses) <= slack):.0%}" for slack in (0, 1)]
        rows.append(
            [name, str(len(mosaics)), f"{np.mean(right):.3f}", f"{min(right):.3f}", *shares]
        )
    grey = sets["Prague"][-1][0]
    colour = ts.read_image(data / "photos" / "kodim13.png")[:, :512]
    times = [best_ms(partial(ts.segment, each), 3) / 1000 for each in (grey, colour)]
    header = ["Mosaics", "Number", "Pixels right", "Worst", "Count right", "Within one"]
    note = f"At 512 px: {times[0]:.2f} s in grey and {times[1]:.2f} s in colour, on {machine()}."
    publish("segmentation", header, rows, note)


def wholes(data: Path) -> None:
    materials = [ts.read_image(f) for f in sorted(data.glob("textures/materials/*/color.*"))]
    brodatz = [ts.read_image(f) for f in sorted(data.glob("textures/brodatz/*"))]
    even = [image for image in brodatz if stationarity(image) >= STATIONARY]
    sets = {
        "Materials": materials,
        "Materials, reduced to a quarter": [
            cv2.resize(each, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
            for each in materials
            if len(each) > 900
        ],
        "Brodatz": brodatz,
        "Stationary Brodatz, 256 px from the middle": [each[192:448, 192:448] for each in even],
    }
    rows = []
    for name, images in sets.items():
        found = [ts.segment(image).regions for image in images]
        single = [regions[0] for regions in found if len(regions) == 1]
        counts = len(images), len(single), sum(region.is_texture for region in single)
        rows.append([name, *map(str, counts)])
    publish("wholes", ["Pictures", "Number", "One region", "And a texture"], rows)


def packed(image: np.ndarray) -> tuple[float, ts.Comparison, ts.Unpacked, float, float]:
    """The size beside `compress`, the verdict, the result, and the seconds to pack and unpack."""
    plain, start = len(ts.compress(image).data), time.process_time()
    data, middle = ts.pack(image), time.process_time()
    found, end = ts.open_packed(data), time.process_time()
    return len(data) / plain, ts.compare(image, found.image), found, middle - start, end - middle


def packing(data: Path) -> None:
    groups = {"Stationary": [], "Other": []}
    for file in sorted(data.glob("textures/materials/*/color.*")):
        if min((image := ts.read_image(file)).shape[:2]) > 900:
            result = packed(image)
            groups["Stationary" if stationarity(image) >= STATIONARY else "Other"].append(result)
            print(file.parent.name, f"{1 / result[0]:.1f} {result[1].score:.3f}", flush=True)
    rows = []
    for name, results in groups.items():
        sizes, comparisons, _, packs, unpacks = zip(*results, strict=True)
        ratios, scores = 1 / np.array(sizes), [each.score for each in comparisons]
        same = sum(each.verdict == "looks the same" for each in comparisons)
        rows.append(
            [
                f"{name}, {len(results)}",
                f"{np.median(ratios):.1f} ({ratios.min():.1f} to {ratios.max():.1f})",
                f"{np.median(scores):.3f} ({min(scores):.3f})",
                str(same),
                f"{np.median(packs):.1f} s",
                f"{np.median(unpacks):.2f} s ({max(unpacks):.2f})",
            ]
        )
    header = ["Materials", "Times smaller", "Score (worst)", "“Looks the same”", "`pack`"]
    publish("packed-materials", [*header, "`unpack` (slowest)"], rows, f"On {machine()}.")
    rows = []
    for file in sorted(data.glob("photos/*.png")):
        size, comparison, found, *_ = packed(ts.read_image(file))
        rows.append(
            [file.stem, f"{1 - size:.1%}", f"{found.mask.mean():.0%}", f"{comparison.score:.3f}"]
        )
    publish("packed-photographs", ["Photograph", "Saved", "Synthesized", "Score"], rows)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    segmentation(Path(sys.argv[1]))
    wholes(Path(sys.argv[1]))
    packing(Path(sys.argv[1]))
