"""`compress` on real materials and photographs, judged by ColorVideoVDP.

python benchmarks/compression.py DATA
"""

import io
import sys
import tempfile
import time
from collections import Counter, defaultdict
from functools import cache, wraps
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
import PIL.Image
from judge import jod, judged_files
from tables import machine, publish

import texsight as ts
from texsight.coding import trials
from texsight.coding.judging import Judge
from texsight.coding.roles import role_of
from texsight.imaging.reading import decode_image

BUDGET = 2_000_000


class Set:
    """The judged images, as arrays, so that no source file can be kept as its own output."""

    def __init__(self, data: Path) -> None:
        self.images = [ts.read_image(file) for file in judged_files(data)]
        self.by_pillow = cache(self._by_pillow)
        self.pillow_jod = cache(self._pillow_jod)

    def judged(self, files: list[bytes]) -> np.ndarray:
        return np.array([jod(a, decode_image(b)) for a, b in zip(self.images, files, strict=True)])

    def one_setting(self, worst: float) -> tuple[int, int]:
        """The bytes and the quality of the best single Pillow setting that is no worse."""
        found = []
        for subsampling in ("4:2:0", "4:4:4"):
            quality = 25
            order = list(range(len(self.images)))
            while failing := next(
                ([n] for n in order if self.pillow_jod(n, quality, subsampling) < worst), None
            ):
                quality, order = quality + 1, failing + [n for n in order if n != failing[0]]
            found.append((self.total(quality, subsampling), quality))
        return min(found)

    def total(self, quality: int, subsampling: str) -> int:
        return sum(len(self.by_pillow(n, quality, subsampling)) for n in range(len(self.images)))

    def _by_pillow(self, n: int, quality: int, subsampling: str) -> bytes:
        image, buffer = self.images[n], io.BytesIO()
        colour = {"subsampling": subsampling} if image.ndim == 3 else {}
        picture = PIL.Image.fromarray(image if image.ndim == 2 else image[..., :3])
        picture.save(buffer, "AVIF", quality=quality, speed=6, max_threads=1, **colour)
        return buffer.getvalue()

    def _pillow_jod(self, n: int, quality: int, subsampling: str) -> float:
        return jod(self.images[n], decode_image(self.by_pillow(n, quality, subsampling)))


def timed(function, spent: Counter, name: str):
    @wraps(function)
    def wrapper(*arguments, **options):
        start = time.process_time()
        try:
            return function(*arguments, **options)
        finally:
            spent[name] += time.process_time() - start

    return wrapper


def row(label: str, images: Set, **options) -> tuple[list[str], int, float]:
    spent = Counter()
    with (
        patch.object(trials, "encode_image", timed(trials.encode_image, spent, "encoding")),
        patch.object(trials, "decode_image", timed(trials.decode_image, spent, "scoring")),
        patch.object(Judge, "weigh", timed(Judge.weigh, spent, "scoring")),
    ):
        made = [ts.compress(image, **options) for image in images.images]
    jods, size = images.judged([each.data for each in made]), sum(len(each.data) for each in made)
    cells = [label, f"{size / 1000:,.0f}", f"{jods.min():.2f}", f"{np.median(jods):.2f}"]
    cells.append(f"{np.mean([each.encodes for each in made]):.2f}")
    cells += [f"{spent[name] / len(made):.2f}" for name in ("encoding", "scoring")]
    print(*cells, sep=" | ", flush=True)
    return cells, size, jods.min()


def within_budget(images: Set) -> tuple[int, float]:
    with tempfile.TemporaryDirectory() as folder:
        for n, image in enumerate(images.images):
            ts.write_image(Path(folder, f"{n:03}.tif"), image)
        records = ts.compress_files(folder, Path(folder, "out"), "avif", budget=BUDGET).records
        files = [Path(record["output"]).read_bytes() for record in records]
    return sum(map(len, files)), images.judged(files).min()


def maps(data: Path) -> None:
    """The other maps of the materials, as AVIF or without loss."""
    made = defaultdict(list)
    for file in sorted(data.glob("textures/materials/*/*.*")):
        if (role := role_of(file)) != "colour":
            image = ts.read_image(file, data=True)
            result = ts.compress(image, ["avif", "png"], role=role)
            error = result.details.get("rms_deg", result.details.get("rms_levels", 0))
            seen = jod(image, result.decoded())
            made[role].append((file.stat().st_size, len(result.data), error, seen, result.encodes))
    rows = []
    for role, unit in (("normal", "°"), ("data", "/255")):
        before, after, errors, jods, encodes = np.transpose(made[role])
        sizes = [f"{each.sum() / 1000:,.0f}" for each in (before, after)]
        span = f"{errors.min():.1f} to {errors.max():.1f}{unit}"
        rows.append(
            [f"{len(jods)} {role}", *sizes, span, f"{jods.min():.2f}", f"{encodes.mean():.2f}"]
        )
    publish("maps", ["Maps", "Sources, kB", "kB", "RMS error", "Worst JOD", "Encodes"], rows)


def main(data: Path) -> None:
    cv2.setNumThreads(1)
    maps(data)
    images = Set(data)
    runs = {"AVIF": row("AVIF", images, format="avif"), "auto": row("`auto`", images)}
    runs["blind"] = row("AVIF, `--no-search`", images, format="avif", search=False)
    for format in ("webp", "jpeg", "jpegxl", "jpeg2000"):
        runs[format] = row(f"`{format}`", images, format=format)
    for target in ("pristine", "close", "draft"):
        runs[target] = row(f"AVIF, `{target}`", images, format="avif", target=target)
    header = ["", "kB", "Worst JOD", "Median JOD", "Encodes", "Encoding, s", "Scoring, s"]
    publish("compression", header, [cells for cells, *_ in runs.values()], f"On {machine()}.")

    rivals = {"The default target": runs["AVIF"][1:], "`--no-search`": runs["blind"][1:]}
    rivals[f"`--budget {BUDGET / 1e6:g}MB`"] = within_budget(images)
    rows = []
    for label, (size, worst) in rivals.items():
        theirs, quality = images.one_setting(worst)
        sizes = [f"{each / 1000:,.0f}" for each in (size, theirs)]
        rows.append([label, f"{worst:.2f}", *sizes, str(quality), f"{1 - size / theirs:.1%}"])
    publish("one-setting", ["AVIF", "Worst JOD", "kB", "Pillow's kB", "Its quality", "Saved"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
