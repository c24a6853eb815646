"""MOS, DMOS and the screening of observers, beside sureal. Needs sureal."""

import argparse
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from sureal.dataset_reader import RawDatasetReader
from sureal.subjective_model import DmosModel, MosModel
from tables import publish
from timing import best_ms

import texsight as ts
from texsight.statistics.screening import screen

ORIGINALS = {"NFLX": "fps.yuv", "VQEG": "hrc00"}
"""What marks their names, by the start of a file's."""


def reader_of(table: pd.DataFrame, mark: str | None) -> RawDatasetReader:
    scores = table.pivot(index="stimulus", columns="subject", values="score")
    stimuli = table.drop_duplicates("stimulus").assign(content=lambda t: pd.factorize(t.content)[0])
    originals = {row.content: row.name for row in stimuli.itertuples() if mark and mark in row.name}
    return RawDatasetReader(
        SimpleNamespace(
            dataset_name="raw",
            ref_score=5.0,
            ref_videos=[
                {"content_id": n, "content_name": str(n), "path": originals.get(n, "")}
                for n in range(stimuli.content.max() + 1)
            ],
            dis_videos=[
                {
                    "content_id": e.content,
                    "asset_id": e.stimulus,
                    "path": e.name,
                    "os": list(scores.loc[e.stimulus]),
                }
                for e in stimuli.itertuples()
            ],
        )
    )


def compared(path: Path) -> list[str]:
    table, mark = pd.read_csv(path), ORIGINALS.get(path.name[:4])
    reader = reader_of(table, mark)
    ours = ts.study_results(path, originals=mark, screening=False).tables["stimuli"]
    theirs = MosModel(reader).run_modeling()
    gaps = [np.subtract([e["mos"] for e in ours], theirs["quality_scores"])]
    highs = np.add(theirs["quality_scores"], theirs["quality_scores_ci95"][0])
    gaps.append(np.subtract([e["mos_high"] for e in ours], highs.clip(max=table.score.max())))
    if mark:  # It counts down from 5.
        gaps.append(
            np.subtract(
                [5 - e["dmos"] for e in ours], DmosModel(reader).run_modeling()["quality_scores"]
            )
        )

    (items, _), (observers, names) = (
        pd.factorize(table[e], sort=True) for e in ("stimulus", "subject")
    )
    own = partial(screen, table.score.to_numpy(), items, observers)
    peer = partial(MosModel(reader).run_modeling, subject_rejection=True)
    rejected = names[[each.is_rejected for each in own()]], names[peer()["observer_rejected"]]
    return [
        path.stem.replace("_", " "),
        f"{max(np.abs(each).max() for each in gaps):.0e}",
        *(
            ", ".join(map(str, each)) or "none"
            for each in (*rejected, names[as_sureal_reads_it(table)])
        ),
        f"{best_ms(peer, 3) / best_ms(own):.0f}",
    ]


def as_sureal_reads_it(table: pd.DataFrame) -> np.ndarray:
    """The rule with deviations over N, and each score of a unanimous stimulus out both ways."""
    scores = table.pivot(index="stimulus", columns="subject", values="score")
    offsets = scores.sub(scores.mean(axis=1), axis=0)
    kurtosis = (offsets**4).mean(axis=1) / (offsets**2).mean(axis=1) ** 2
    limits = np.where(kurtosis.between(2, 4), 2, 20**0.5) * scores.std(axis=1, ddof=0)
    above, below = offsets.ge(limits, axis=0).sum(), offsets.le(-limits, axis=0).sum()
    return (
        ((above + below) / len(scores) > 0.05) & ((above - below).abs() / (above + below) < 0.3)
    ).to_numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of evaluation data")
    files = sorted(parser.parse_args().data.glob("ratings/raw/*.csv"))
    header = "Ratings", "Largest difference in MOS, interval or DMOS", "Rejected by texsight"
    header += "By sureal", "By the rule as sureal reads it", "Times as fast"
    publish("screening", header, map(compared, files))


if __name__ == "__main__":
    main()
