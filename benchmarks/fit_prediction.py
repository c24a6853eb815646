"""Write coding/predictions.json: each codec's curve, and what the cues add to it.

python benchmarks/fit_prediction.py DATA
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from judge import fitting_images
from tables import publish

import texsight as ts
from texsight import coding
from texsight.batch.running import Batch
from texsight.coding.judging import own_judges
from texsight.coding.prediction import KNOTS, MIDDLING, cues_of, key_of
from texsight.coding.roles import role_of
from texsight.coding.settings import checked_settings
from texsight.coding.subject import subject_of
from texsight.coding.trials import attempt
from texsight.coding.variants import variants_for
from texsight.imaging.writing import encode_image

SETTINGS = checked_settings("all")
SIDE_PX = 320


def measured(item: tuple[np.ndarray, str]) -> dict[str, tuple]:
    """For each variant: the cues, and the level and log size at each knot."""
    subject = subject_of(*item, SETTINGS)
    judge, cues, found = own_judges(SETTINGS).of(subject), cues_of(subject), {}
    for variant in variants_for(subject, SETTINGS.formats):
        if variant.lossy:
            trials = [attempt(subject, judge, variant, quality)[0] for quality in KNOTS]
            levels = np.log([max(trial.load, 0.03) for trial in trials])
            sizes = np.log([trial.size / SIDE_PX**2 for trial in trials])
            found[key_of(variant, subject.role)] = cues, levels, sizes
    return found


def repeats(key: str) -> list[int]:
    """The qualities that give the same file as the one before: AV1 has only 64 quantizers."""
    role, format, subsampling = key.split()
    image = np.random.default_rng(0).integers(256, size=(48, 48, 3), dtype=np.uint8)
    options = {"subsampling": None if subsampling == "plain" else subsampling}
    files = [
        encode_image(image, format, quality=quality, data=role != "colour", **options)
        for quality in range(1, 101)
    ]
    return [n + 1 for n in range(1, 100) if files[n] == files[n - 1]]


def fitted(rows: list[tuple]) -> tuple[dict[str, list[float]], list[float]]:
    """The curve, and the level's error when each texture is left out: by no cue, two and three."""
    cues, levels, sizes = map(np.array, zip(*rows, strict=True))
    curve = levels.mean(axis=0)
    offsets = (levels - curve) @ (near := np.exp(-4 * curve**2)) / near.sum()
    design, errors = np.column_stack([np.ones(len(cues)), cues - MIDDLING]), []
    for count in (1, 3, 4):
        part, ridge = design[:, :count], np.diag([0, 0.1, 0.1, 0.1][:count])  # For the few maps.
        solver = np.linalg.solve(part.T @ part + ridge, part.T)
        left_out = (offsets - part @ solver @ offsets) / (1 - np.diag(part @ solver))
        errors.append(np.sqrt(np.mean(left_out**2)))
    base, *weights = solver @ offsets
    tilt = 1e-3 * np.array(KNOTS)  # Keeps both curves strictly monotonic.
    entry = {
        "levels": np.minimum.accumulate(curve + base + tilt) - tilt,
        "log_sizes": np.maximum.accumulate(sizes.mean(axis=0) - tilt) + tilt,
        "weights": weights,
    }
    return {name: np.round(values, 3).tolist() for name, values in entry.items()}, errors


def main(data: Path) -> None:
    items = [(image, "colour") for image in fitting_images(data, SIDE_PX)]
    items += [(image[..., 1], role) for image, role in items[::2] if image.ndim == 3]
    for file in sorted(data.glob("textures/materials/*/*.*")):
        if (role := role_of(file)) != "colour":
            image = ts.read_image(file, data=True)
            corners = image[:SIDE_PX, :SIDE_PX], image[-SIDE_PX:, -SIDE_PX:]
            items += [(corner, role) for corner in corners]
    batch, rows = Batch(), defaultdict(list)
    outcomes = batch.stream(measured, items, path_of=lambda item: Path(item[1]), slow=True)
    failures = []
    for found in batch.gather(outcomes, len(items), failures):
        for key, row in found.items():
            rows[key].append(row)
    assert not failures, failures
    fits = {key: fitted(rows[key]) for key in sorted(rows)}
    entries = {key: entry | {"repeats": repeats(key)} for key, (entry, _) in fits.items()}
    lines = (f"  {json.dumps(key)}: {json.dumps(entry)}" for key, entry in entries.items())
    Path(coding.__file__).with_name("predictions.json").write_text(
        "{\n" + ",\n".join(lines) + "\n}\n"
    )
    publish(
        "prediction",
        ["Colour maps as", "Regularity", "Granularity", "Contrast", "Error, no cue", "Two", "All"],
        (
            [key[7:].removesuffix(" plain"), *(f"{w:+.2f}" for w in entry["weights"])]
            + [f"{error:.2f}" for error in errors]
            for key, (entry, errors) in fits.items()
            if key.startswith("colour") and (":" in key or "2000" in key or "xl" in key)
        ),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
