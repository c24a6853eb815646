"""Flaws found and false alarms raised, on real cloth and on planted faults."""

import argparse
import logging
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from scipy.stats import mannwhitneyu
from tables import machine, publish
from timing import best_ms

import texsight as ts

FLAWS = "scratch", "hole", "stain"


def worn(seed: int, look: int, side: int = 384) -> np.ndarray:
    """The pattern of a `look`, with up to 4% of stretch, uneven light and noise."""
    (cell, variation, noise), random = (
        np.random.default_rng(look).uniform((14, 0, 0), (44, 0.2, 0.04)),
        np.random.default_rng(seed),
    )
    image = ts.samples.material(
        ("dots", "bricks")[look % 2],
        size=(side, side),
        lattice=((0, 1.5 * cell), (cell, 0.75 * cell)),
        variation=variation,
        seed=seed,
    ).image
    (y, x), sway = np.indices((side, side)), random.uniform(0, 2.4)
    places = 0.9 * np.dstack([x, y]) + 0.05 * side
    places += sway * np.sin(np.dstack([x / 61 + y / 150, y / 70]) + random.uniform(0, 7, 2))
    light = 1 - 0.4 * ((x / side - random.random()) ** 2 + (y / side - 0.5) ** 2)
    image = cv2.remap(image / 255, places.astype(np.float32), None, cv2.INTER_LINEAR)
    return (image * light[..., None] + random.normal(0, noise, image.shape)).clip(0, 1)


def planted(image: np.ndarray, flaw: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The image with the flaw, and where that is."""
    random, cover = np.random.default_rng(seed), np.zeros(image.shape[:2], np.uint8)
    centre = random.integers(50, np.subtract(cover.shape[::-1], 50)).tolist()
    ink = np.full(3, 0.95 if image.mean() < 0.6 else 0.1)
    if flaw in ("scratch", "crack"):
        angle, (half, width) = random.uniform(0, np.pi), (45, 2) if flaw == "scratch" else (65, 3)
        ends = centre + np.outer([-half, half], [np.cos(angle), np.sin(angle)])
        cv2.line(cover, *ends.astype(int).tolist(), 255, width, cv2.LINE_AA)
        ink = ink if flaw == "scratch" else np.zeros(3)
    else:
        radii = random.integers(*((9, 15) if flaw == "hole" else (20, 34)), 2).tolist()
        cv2.ellipse(cover, centre, radii, random.uniform(0, 180), 0, 360, 255, -1)
        ink = np.full(3, 0.02) if flaw == "hole" else image * (0.62, 0.5, 0.32)
    share = cv2.GaussianBlur(cover / 255, None, 4 if flaw == "stain" else 0.5)[..., None]
    return image + share * (ink - image), cover > 127


def is_located(found: ts.Inspection, truth: np.ndarray) -> bool:
    """The middle of the worst box is within 8 px of the flaw."""
    distances = cv2.distanceTransform((~truth).view(np.uint8), cv2.DIST_L2, 5)
    return any(distances[y + h // 2, x + w // 2] <= 8 for y, x, h, w, _ in found.boxes[:1])


def share(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)}, {np.mean(flags):.0%}"


def cloth(folder: Path) -> Iterator[tuple[str, str]]:
    names = sorted(each.name for each in (folder / "images").iterdir())
    images = [ts.read_image(folder / "images" / name) for name in names]
    truths = [np.atleast_3d(ts.read_image(folder / "masks" / e))[..., 0] > 0 for e in names]
    found = list(map(ts.find_defects, images))
    aucs = [
        mannwhitneyu(e.map[t], e.map[~t]).statistic / t.sum() / (~t).sum()
        for e, t in zip(found, truths, strict=True)
    ]
    yield "Cloth: pixel AUC, mean and worst", f"{np.mean(aucs):.3f}, {min(aucs):.3f}"
    yield "Cloth: flaws located", share(list(map(is_located, found, truths)))
    crops = []
    for number, (image, truth) in enumerate(zip(images, truths, strict=True)):
        near = cv2.dilate(truth.view(np.uint8), np.ones((25, 25)))
        windows = (np.s_[y : y + 128, x : x + 128] for y, x in product((0, 128), repeat=2))
        crops += [(number, image[each]) for each in windows if not near[each].any()]
    yield (
        "Cloth: sound crops flagged",
        share([ts.find_defects(each).defective for _, each in crops]),
    )
    others = [ts.Standard([e for n, e in crops if n != own]) for own in range(len(images))]
    located = list(map(is_located, map(ts.find_defects, images, others), truths))
    yield "Cloth, `--good` from the other images: flaws located", share(located)
    alarms = [ts.find_defects(each, others[number]).defective for number, each in crops]
    yield "Cloth, `--good`: sound crops flagged", share(alarms)


def patterns(first: int) -> Iterator[tuple[str, str]]:
    alarms, located = ([], []), ([], [])
    for look in range(first, first + 20):
        standard = ts.Standard([worn(100 * look + n, look) for n in range(6)])
        for n, flaw in enumerate(FLAWS):
            sound = worn(100 * look + 10 + n, look)
            flawed, truth = planted(sound, flaw, 3 * look + n)
            for way, good in enumerate((None, standard)):
                alarms[way].append(ts.find_defects(sound, good).defective)
                located[way].append(is_located(ts.find_defects(flawed, good), truth))
    for way, name in enumerate(("Generated patterns", "Generated patterns, `--good`")):
        yield f"{name}: sound ones flagged", share(alarms[way])
        yield f"{name}: planted flaws located", share(located[way])


def regular(name: str, paths: Iterable[Path], seed: int, each: int) -> Iterator[tuple[str, str]]:
    """Those that have a lattice, at up to 512 px and with no training."""
    alarms, located = [], {flaw: [] for flaw in (*FLAWS, "crack")}
    for path in sorted(paths):
        image = np.atleast_3d(ts.read_image(path))[..., :3] / 255 * np.ones(3)
        if (zoom := 512 / max(image.shape)) < 1:
            image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA).clip(
                0, 1
            )
        if ts.analyze(image).lattice is None:
            continue
        alarms.append(ts.find_defects(image).defective)
        for (flaw, flags), _ in product(located.items(), range(each)):
            flawed, truth = planted(image, flaw, 1000 * seed + sum(map(len, located.values())))
            try:
                flags.append(is_located(ts.find_defects(flawed), truth))
            except ts.ImageError:  # The flaw has hidden the lattice.
                flags.append(False)
    yield f"{name} with a lattice: untouched ones flagged", share(alarms)
    for flaw, flags in located.items():
        yield f"The same: planted {flaw} located", share(flags)


def irregular(folder: Path, seed: int) -> Iterator[tuple[str, str]]:
    """Half of each material's 256 px tiles are learned, and the other half inspected."""
    alarms, located, dropped, named = [], {flaw: [] for flaw in FLAWS}, [], []
    for path in sorted(folder.glob("*/color.*")):
        image = ts.read_image(path)
        if image.shape != (1024, 1024, 3) or ts.analyze(image).kind == "regular":
            continue
        tiles = [t / 255 for row in np.split(image, 4) for t in np.split(row, 4, axis=1)]
        order = np.random.default_rng(seed).permutation(16)
        standard = ts.Standard([tiles[n] for n in order[:8]])
        dropped += [n in standard.left_out for n in range(8)]
        for odd in 0 * tiles[0], planted(tiles[order[8]], "scratch", seed + len(named))[0]:
            named.append(8 in ts.Standard([*(tiles[n] for n in order[:8]), odd]).left_out)
        for n in order[8:]:
            alarms.append(ts.find_defects(tiles[n], standard).defective)
            for flaw in FLAWS:
                flawed, truth = planted(tiles[n], flaw, 1000 * seed + len(alarms))
                located[flaw].append(is_located(ts.find_defects(flawed, standard), truth))
    yield (
        f"{len(alarms) // 8} materials with no lattice, `--good`: sound tiles flagged",
        share(alarms),
    )
    for flaw, flags in located.items():
        yield f"The same: planted {flaw} located", share(flags)
    yield "The same: sound samples left out", share(dropped)
    yield "The same: a ninth sample, black or scratched, left out", share(named)


def speed() -> None:
    make = partial(ts.samples.material, "bricks", lattice=((0, 32), (16, 16)))
    bricks, clouds = make(size=(1024, 1024)).image, ts.samples.material("clouds").image
    surfaces = {"256 px": bricks[:256, :256], "1024 px": bricks}
    surfaces["1024 × 32,768 px"] = np.tile(bricks, (32, 1, 1))
    ways = None, ts.Standard([clouds]), ts.Standard([bricks])
    rows = [
        [name, *(f"{best_ms(partial(ts.find_defects, image, e), 3):.0f}" for e in ways)]
        for name, image in surfaces.items()
    ]
    header = "RGB, ms", "No training", "`--good`, no lattice", "`--good`, a lattice"
    publish("flaws-speed", header, rows, f"CPU time on one thread of {machine()}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of evaluation data")
    data = parser.parse_args().data
    logging.getLogger("texsight").setLevel(logging.ERROR)
    materials = data / "textures/materials"
    rows = (
        *cloth(data / "defects/star"),
        *patterns(100),
        *regular("Materials", materials.glob("*/color.*"), 1, 4),
        *regular("Brodatz's photographs", data.glob("textures/brodatz/*.png"), 1, 1),
        *irregular(materials, 1),
    )
    publish("flaws-found", ("Test", "Result"), rows)
    speed()
