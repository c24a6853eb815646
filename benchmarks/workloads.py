"""Every public function and verb as a job, on inputs that no constant was tuned to."""

import csv
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import scipy.ndimage

import texsight as ts
from texsight.attention import SALIENCY_MODELS
from texsight.descriptors import DESCRIPTORS
from texsight.quality import DEGRADATIONS, METRICS
from texsight.structure import GRANULARITY_METHODS, REGULARITY_METHODS
from texsight.synthesis import SYNTHESIZERS

FILE_PX = 128
_SAMPLES_A_RECORDING = 2500


def paving(side_px: int, seed: int) -> np.ndarray:
    """Slanted, shaken stones with grain at every scale. Larger pictures have larger stones."""
    cell = 2 * side_px**0.5
    lattice = cell * np.array([(0.1, 1), (0.83, 0.37)])
    made = ts.samples.material(
        "pebbles", size=(side_px, side_px), lattice=lattice, jitter=0.02, seed=seed
    )
    noise = np.random.default_rng(seed).standard_normal((side_px, side_px, 1), np.float32)
    grain = sum(s * scipy.ndimage.gaussian_filter(noise, (s, s, 0)) for s in (0.7, 2, 6))
    return (made.image * (1, 0.9, 0.75) * (1 + 0.2 * grain)).clip(0, 255).astype(np.uint8)


@dataclass
class Inputs:
    """`count` textures of `side_px`, and what goes with them. Each is made once, in `folder`."""

    folder: Path
    side_px: int
    count: int

    @cached_property
    def textures(self) -> Path:
        return self._each("textures", ".png", lambda n, to: ts.write_image(to, self._drawn(n)))

    @cached_property
    def copies(self) -> Path:
        def write(n: int, to: Path) -> None:
            ts.write_image(to, ts.read_image(self.textures / f"{n}.png"), quality=60)

        return self._each("copies", ".jpg", write)

    @cached_property
    def packed(self) -> Path:
        def write(n: int, to: Path) -> None:
            if n < 10:
                to.write_bytes(ts.pack(self.textures / f"{n}.png"))
            else:
                shutil.copy(to.with_stem(str(n % 10)), to)

        return self._each("packed", ".txs", write)

    @cached_property
    def recordings(self) -> Path:
        def write(n: int, to: Path) -> None:
            rows = zip(*self.gaze(n, _SAMPLES_A_RECORDING), strict=True)
            _table(to, ["time_ms", "x", "y", "image"], ([*row, f"{n}.png"] for row in rows))

        return self._each("recordings", ".csv", write)

    @cached_property
    def ratings(self) -> Path:
        """A row for each texture and its copy."""
        path, rng = self.folder / "ratings.csv", np.random.default_rng(0)
        pairs = ((self.textures / f"{n}.png", self.copies / f"{n}.jpg") for n in range(self.count))
        _table(path, ["reference", "test", "mos"], ([*pair, rng.random()] for pair in pairs))
        return path

    @cached_property
    def answers(self) -> Path:
        """Of twenty simulated observers, to each texture."""
        path, rng = self.folder / "answers.csv", np.random.default_rng(0)
        scores = np.rint(rng.uniform(1, 5, self.count) + rng.normal(0, 0.6, (20, self.count)))
        rows = ([f"o{o}", f"s{s}", value] for (o, s), value in np.ndenumerate(scores.clip(1, 5)))
        _table(path, ["observer", "stimulus", "score"], rows)
        return path

    @cached_property
    def index(self) -> Path:
        return ts.index(self.textures, self.folder / "index.sqlite", workers=1).path

    @cached_property
    def archive(self) -> Path:
        """A BTF of 81 × 81 images."""
        if not (path := self.folder / "btf.zip").exists():
            ts.btf.write(path, ts.btf.generate(self.image, self.image[..., 0], size_px=128))
        return path

    @cached_property
    def file(self) -> Path:
        return self.textures / "0.png"

    @cached_property
    def image(self) -> np.ndarray:
        return ts.read_image(self.file)

    @cached_property
    def copy(self) -> np.ndarray:
        return ts.read_image(self.copies / "0.jpg")

    @cached_property
    def exemplar(self) -> Path:
        """The texture's corner, of at most 512 px."""
        ts.write_image(path := self.folder / "exemplar.png", self.image[:512, :512])
        return path

    @cached_property
    def salient(self) -> np.ndarray:
        return ts.saliency(self.image)

    @cached_property
    def vectors(self) -> np.ndarray:
        return np.random.default_rng(0).random((self.count, 195))

    @cached_property
    def standard(self) -> "ts.Standard":
        return ts.Standard([self.copy])

    @cached_property
    def samples(self) -> tuple[np.ndarray, ...]:
        return self.gaze(0, _SAMPLES_A_RECORDING * self.count)

    @cached_property
    def places(self) -> np.ndarray:
        """The x and the y of 200 fixations."""
        return np.random.default_rng(0).uniform(0, self.side_px, (2, 200))

    @property
    def size(self) -> tuple[int, int]:
        return self.side_px, self.side_px

    @property
    def out(self) -> Path:
        return self.folder / "out"

    def gaze(self, seed: int, samples: int) -> tuple[np.ndarray, ...]:
        """At 500 Hz, with a jump every quarter of a second."""
        rng = np.random.default_rng(seed)
        places = rng.uniform(4, self.side_px - 4, (2, samples // 125)).repeat(125, axis=1)
        return 2 * np.arange(samples), *(places + rng.normal(0, 0.1, places.shape)).round(2)

    def _drawn(self, number: int) -> np.ndarray:
        return paving(self.side_px, 9000 + number)

    def _each(self, name: str, suffix: str, write) -> Path:
        (folder := self.folder / name).mkdir(parents=True, exist_ok=True)
        for number in range(self.count):
            if not (path := folder / f"{number}{suffix}").exists():
                write(number, path)
        return folder


def _table(path: Path, names: list[str], rows) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([names, *rows])


SIZES = [(128, 1), (1024, 1), (4096, 1)]
COUNTS = [(FILE_PX, 10), (FILE_PX, 1000)]
BOTH = SIZES + COUNTS

# Each call names the `Inputs` that it needs in braces, and has the (side, count) that it runs at.
CALLS = {
    "read_image({file})": SIZES,
    "write_image({out} / 'a.png', {image})": SIZES,
    "samples.material('pebbles', size={size})": SIZES,
    "analyze({image})": SIZES,
    **{f"regularity({{image}}, '{name}')": SIZES for name in REGULARITY_METHODS},
    **{f"granularity({{image}}, '{name}')": SIZES for name in GRANULARITY_METHODS},
    **{f"saliency({{image}}, '{name}')": SIZES for name in SALIENCY_MODELS},
    **{f"describe({{image}}, '{name}')": SIZES for name in DESCRIPTORS},
    "cooccurrence({image})": SIZES,
    "portilla_statistics({image})": SIZES,
    "vector_distance({vectors}[0], {vectors}, 'car')": COUNTS,
    **{f"compare({{image}}, {{copy}}, '{name}')": SIZES for name in METRICS},
    "signature({image})": SIZES,
    **{f"degrade({{image}}, '{name}')": SIZES for name in DEGRADATIONS},
    "evaluate({vectors}[:, 0], {vectors}[:, :3].sum(axis=1))": COUNTS,
    "spearman_interval({vectors}[:, 0], {vectors}[:, :3].sum(axis=1))": COUNTS,
    **{f"synthesize({{exemplar}}, {{size}}, '{name}', tile=True)": SIZES for name in SYNTHESIZERS},
    "compress({image})": SIZES,
    "segment({image})": SIZES,
    "pack({image})": SIZES,
    "unpack({packed} / '0.txs')": SIZES,
    "find_defects({image})": SIZES,
    "Standard([{image}])": SIZES,
    "find_defects({image}, {standard})": SIZES,
    "Index({index}).search({image})": BOTH,
    "detect_fixations(*{samples}, ppd=10)": COUNTS,
    "gaze.read({recordings} / '0.csv')": SIZES[:1],
    "gaze.score({salient}, *{places}, ppd=30)": SIZES,
    "gaze.density(*{places}, {size}, ppd=30)": SIZES,
    "btf.generate({image}, {image}[..., 0], size_px=128).image(light=(0, 0), view=(0, 0))": SIZES,
    "btf.render_plane({archive}, light=(40, 10))": SIZES[:1],
    "btf.compress({archive})": SIZES[:1],
}

COMMANDS = {
    "demo {out}": SIZES[:1],
    "analyze {textures}": BOTH,
    "analyze {textures} --report {out}/a.html": BOTH,
    "compare {textures} {copies}": BOTH,
    "compare {textures} {copies} --map {out} --report {out}/a.html": BOTH,
    "signature {file}": SIZES,
    "degrade {textures} -d blur -o {out}": BOTH,
    "evaluate {ratings} --report {out}/a.html": COUNTS,
    "synthesize {exemplar} --size {side_px} --tile -o {out}/a.png": SIZES,
    "compress {textures} -o {out}": BOTH,
    "segment {textures} -o {out}": BOTH,
    "pack {textures} -o {out}": BOTH,
    "unpack {packed} -o {out}": BOTH,
    "inspect {textures} -o {out}": BOTH,
    "inspect {textures} --good {file}": BOTH,
    "index {textures} -o {out}/a.sqlite": BOTH,
    "search {file} {index} --report {out}/a.html": BOTH,
    "saliency {textures} -o {out}": BOTH,
    "gaze fixations {recordings} --ppd 10": COUNTS,
    "gaze stats {recordings} --ppd 10": COUNTS,
    "gaze maps {recordings} --images {textures} --ppd 10 -o {out}": BOTH,
    "gaze score {recordings} --images {textures} --ppd 10 --report {out}/a.html": BOTH,
    "btf generate {file} --height {file} --size 128 -o {out}/a.zip": SIZES[:1],
    "btf info {archive} --sheet {out}/a.png": SIZES[:1],
    "btf render {archive} --cube IRB -o {out}/a.png": SIZES[:1],
    "btf degrade {archive} --filter B -o {out}/a.zip": SIZES[:1],
    "btf compress {archive} -o {out}/a.btf": SIZES[:1],
    "btf experiment {archive} -o {out}": SIZES[:1],
    "study new fidelity {textures} -d blur -o {out}/a": BOTH,
    "study results {answers} --report {out}/a.html": COUNTS,
}
