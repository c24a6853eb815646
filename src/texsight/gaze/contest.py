"""Saliency models' scores on many images, and the tests between them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from texsight.batch.outcomes import Record
from texsight.gaze.scores import Scores
from texsight.imaging.arrays import Doubles
from texsight.statistics.signed_ranks import paired_p_values

CENTRE = "center"
MEASURES = {
    "auc": "AUC I",
    "auc_unfixated": "AUC II",
    "auc_shuffled": "Shuffled AUC",
    "nss": "NSS",
    "correlation": "Correlation",
}


class Scored(NamedTuple):
    image: Path
    scores: dict[str, Scores]
    pictures: dict[str, str]
    """For the report, if it shows this image."""


@dataclass(frozen=True)
class Contest:
    """Each model's scores on each image."""

    images: list[Scored]
    against: str
    off_image: int
    skipped: int
    """The images that had no fixation."""

    def values(self, model: str, measure: str) -> Doubles | None:
        found = [getattr(each.scores[model], measure) for each in self.images]
        return None if None in found else np.array(found)

    def records(self) -> list[Record]:
        """For each model, the means over the images, and each one's p-value against `against`."""
        models = list(self.images[0].scores)
        counts = {
            "images": len(self.images),
            "fixations": sum(each.scores[self.against].fixations for each in self.images),
            "off_image": self.off_image,
            "skipped_images": self.skipped,
        }
        records: list[Record] = [{"model": model} for model in models]
        tests: list[Record] = [{"against": self.against} for _ in models]
        for measure in MEASURES:
            found = {m: v for m in models if (v := self.values(m, measure)) is not None}
            p_values = paired_p_values(found, self.against) if found else {}
            for record, test, model in zip(records, tests, models, strict=True):
                record[measure] = float(found[model].mean()) if found else None
                test[f"p_{measure}"] = p_values.get(model)
        return [record | test | counts for record, test in zip(records, tests, strict=True)]

    def image_records(self) -> list[Record]:
        names = *MEASURES, "fixations"
        return [
            {"file": str(each.image), "model": model} | {n: getattr(scores, n) for n in names}
            for each in self.images
            for model, scores in each.scores.items()
        ]
