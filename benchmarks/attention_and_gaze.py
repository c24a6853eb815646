"""Saliency models against gaze, fixations against human coders, and speed beside peers.

Needs pysaliency and pymovements.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from oddities import KINDS, is_found
from tables import machine, publish, read_rows
from timing import best_ms, process_s

import texsight as ts
from texsight.attention import SALIENCY_MODELS
from texsight.gaze.contest import MEASURES

OSIE_PPD = 24
DISPLAYS = 24


def lund(data: Path) -> list[tuple[pd.DataFrame, float]]:
    """Each recording, and its pixels per degree."""
    found = []
    for row in read_rows(data / "gaze/lund/recordings.csv"):
        pixels, metres = ([float(row[f"screen_{e}_{unit}"]) for e in "hw"] for unit in ("px", "m"))
        cm = tuple(100 * each for each in metres)
        screen = ts.gaze.Screen(
            size_px=pixels, size_cm=cm, distance_cm=100 * float(row["distance_m"])
        )
        found.append(
            (pd.read_csv(data / "gaze/lund" / row["samples"]), screen.pixels_per_degree(None))
        )
    return found


def kappa(first: np.ndarray, second: np.ndarray) -> float:
    chance = first.mean() * second.mean() + (1 - first.mean()) * (1 - second.mean())
    return ((first == second).mean() - chance) / (1 - chance)


def lund_agreement(data: Path, **options) -> tuple[float, float]:
    """Cohen's kappa over all samples, and fixations for one of a coder's; means of the two."""
    ours, coders, count = [], [], 0
    for samples, ppd in lund(data):
        times = samples.time_ms.to_numpy()
        found = ts.detect_fixations(times, samples.x, samples.y, ppd=ppd, **options)
        ours.append(
            times <= np.append(found.end_ms, -1)[found.start_ms.searchsorted(times, "right") - 1]
        )
        coders.append(samples[["label_mn", "label_ra"]].to_numpy().T == 1)
        count += len(found)
    theirs = sum((np.diff(each.astype(int), prepend=0) == 1).sum() for each in coders) / 2
    return np.mean(
        [kappa(np.concatenate(ours), each) for each in np.hstack(coders)]
    ), count / theirs


def coders_table(data: Path) -> None:
    settings = {
        "`coders`, the default": {},
        "`thesis`": {"preset": "thesis"},
        "`thesis` at 0.7° and 40 ms": {
            "preset": "thesis",
            "dispersion_deg": 0.7,
            "duration_ms": 40,
        },
    }
    rows = [
        [name, *(f"{e:.2f}" for e in lund_agreement(data, **options))]
        for name, options in settings.items()
    ]
    labels = pd.concat(samples for samples, _ in lund(data))
    between = kappa(labels.label_mn == 1, labels.label_ra == 1)
    note = f"The two coders reach {between:.2f} with each other."
    publish(
        "gaze-coders", ("Preset", "Cohen's kappa", "Fixations for each of a coder's"), rows, note
    )


def models_table(data: Path) -> None:
    records = ts.gaze_score_files(
        data / "gaze/osie/fixations.csv", against="center", screen=ts.gaze.Screen(ppd=OSIE_PPD)
    ).records
    rows = [[f"`{e['model']}`", *(f"{e[name]:.3f}" for name in MEASURES)] for e in records]
    worst = max(each["p_auc_shuffled"] or 0 for each in records)
    note = f"Each model's shuffled AUC differs from the centre's with p ≤ {worst:.0e}."
    publish("saliency-osie", ("Model", *MEASURES.values()), rows, note)

    scene = ts.read_image(
        data / "photos" / min(each.name for each in (data / "photos").glob("*.png"))
    )
    sizes, rows = [cv2.resize(scene, (side, side)) for side in (512, 4096)], []
    for model in SALIENCY_MODELS:
        predict = partial(ts.saliency, model=model)
        counts = [sum(is_found(predict, kind, seed) for seed in range(DISPLAYS)) for kind in KINDS]
        times = [best_ms(partial(predict, image), 3) for image in sizes]
        rows.append([f"`{model}`", *map(str, counts), *(f"{ms:.0f}" for ms in times)])
    header = (
        "Model",
        "Odd colour",
        "Odd orientation",
        "Tilted among upright",
        "512 px, ms",
        "4096 px, ms",
    )
    publish("saliency-oddities", header, rows, f"CPU time on one thread of {machine()}.")


def races(data: Path) -> None:
    import pymovements
    import pysaliency

    table = pd.read_csv(data / "gaze/osie/fixations.csv")
    numbers, names = pd.factorize(table.image)
    images = [ts.read_image(data / "gaze/osie" / name) for name in names]
    x, y, maps = table.x.to_numpy(), table.y.to_numpy(), list(map(ts.saliency, images))
    stimuli = pysaliency.Stimuli(images)
    fixations = pysaliency.Fixations.create_without_history(x, y, numbers)

    class Stored(pysaliency.SaliencyMapModel):
        def _saliency_map(self, stimulus):
            return next(m for i, m in zip(images, maps, strict=True) if np.array_equal(i, stimulus))

    model = Stored()  # It keeps each map after the first run.

    def ours() -> np.ndarray:
        owns = (numbers == number for number in range(len(maps)))
        found = (
            ts.gaze.score(m, x[e], y[e], others=(x[~e], y[~e]))
            for m, e in zip(maps, owns, strict=True)
        )
        return np.array(
            [(each.auc, each.auc_unfixated, each.auc_shuffled, each.nss) for each in found]
        )

    def alone(measure) -> list[float]:
        return [measure(each, x[numbers == n], y[numbers == n]) for n, each in enumerate(maps)]

    jobs = [
        partial(model.AUCs, stimuli, fixations, kind)
        for kind in ("uniform", "unfixated", "shuffled")
    ]
    jobs.append(partial(model.NSSs, stimuli, fixations))
    theirs = pd.DataFrame(np.transpose([job() for job in jobs])).groupby(numbers).mean().to_numpy()
    own_ms, peer_ms = best_ms(ours, 3), [best_ms(job, 2) for job in jobs]
    rows = [
        ("Three AUCs and NSS, 50 maps of 800×600", own_ms, "pysaliency", sum(peer_ms)),
        ("`ts.gaze.auc` alone", best_ms(partial(alone, ts.gaze.auc)), "pysaliency", peer_ms[0]),
        ("`ts.gaze.nss` alone", best_ms(partial(alone, ts.gaze.nss)), "pysaliency", peer_ms[3]),
    ]

    recordings = lund(data)
    ppd, samples = (
        recordings[0][1],
        pd.concat([each for each, _ in recordings if len(each) > 3000] * 17),
    )
    points = samples[samples.x != 0][["x", "y"]].to_numpy()[: 10**6]
    times = np.arange(len(points)) * 2
    idt = partial(pymovements.events.idt, points / ppd, times, 200, 1.2)
    peer = best_ms(idt, 1)
    for preset in "coders", "thesis":
        own = best_ms(partial(ts.detect_fixations, times, *points.T, ppd=ppd, preset=preset))
        rows.append(
            (f"Fixations in {len(times):,} samples, `{preset}`", own, "pymovements, I-DT", peer)
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.csv")
        pd.DataFrame({"time_ms": times, "x": points[:, 0], "y": points[:, 1]}).to_csv(
            path, index=False
        )
        whole = process_s("-m", "texsight", "gaze", "stats", path, "--ppd", ppd, repeats=2)
    note = (
        f"Each image's scores are within {np.abs(ours() - theirs).max():.0e} of pysaliency's. "
        f"`gaze stats` takes {whole:.1f} s on those samples as CSV. {machine()}."
    )
    cells = [
        [job, f"{own:.0f} ms", peer, f"{ms:.0f} ms", f"{ms / own:.1f}"]
        for job, own, peer, ms in rows
    ]
    publish("gaze-speed", ("Job", "texsight", "Peer", "Its time", "Ratio"), cells, note)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of evaluation data")
    data = parser.parse_args().data
    coders_table(data)
    models_table(data)
    races(data)


if __name__ == "__main__":
    main()
