"""Metrics that describe each image alone, and measure the distance between the two vectors."""

import inspect
import math
import os
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from texsight.batch.inputs import find_images
from texsight.descriptors import DESCRIPTORS
from texsight.descriptors.distances import PUBLISHED
from texsight.descriptors.vectors import chosen_distance, describe, vector_distance
from texsight.errors import FileError, OptionError
from texsight.imaging.arrays import Doubles, Image
from texsight.imaging.entry import ImageSource
from texsight.imaging.places import located
from texsight.quality.metric import Finding, Metric

Collection = Iterable[ImageSource | Doubles] | str | os.PathLike[str]
"""Images, their paths or their vectors; or a folder of images."""


def _measure(
    descriptor: str,
    reference: Image,
    test: Image,
    *,
    distance: str,
    collection: Collection | None = None,
    test_mask: ImageSource | None = None,
    **options: Any,
) -> Finding:
    chosen_distance(distance, collected=collection is not None)
    members = [] if collection is None else _members(collection)
    mask = options.pop("mask", None)
    sources = [reference, test, *members]
    masks = [mask, mask if test_mask is None else test_mask, *[None] * len(members)]

    def vector(index: int, **changes: str) -> Doubles:
        source = sources[index]
        if index > 1 and np.asarray(source).ndim == 1:
            return np.asarray(source)
        return describe(source, descriptor, mask=masks[index], **options | changes)

    vectors = [vector(index) for index in range(len(sources))]
    longest = max(map(len, vectors))
    if descriptor != "opponent-gabor" and options.get("channels", "auto") == "auto":
        # Among colour pictures, a grey one counts as three equal channels.
        vectors = [
            found if len(found) == longest else vector(index, channels="rgb")
            for index, found in enumerate(vectors)
        ]
    first, second, *others = vectors
    score = vector_distance(first, second, distance=distance, collection=others or None)
    return Finding(float(score))


def _members(collection: Collection) -> list[ImageSource | Doubles]:
    if isinstance(collection, str | os.PathLike):
        paths, failures = find_images([located(collection)])
        if failures:
            raise FileError(failures[0].message)
        collection = paths
    members = list(collection) if isinstance(collection, Iterable) else [collection]
    if len(members) < 2:
        raise OptionError(
            f"collection has {len(members)} of the 2 members that it needs; "
            "pass a folder, or a list of images, paths or vectors"
        )
    return members


def _metric(descriptor: str, *, approximate: bool = False) -> Metric:
    measure = partial(_measure, descriptor, distance=PUBLISHED[descriptor])
    # Its options are its own and the descriptor's, with the defaults that each gives them.
    *own, _ = inspect.signature(measure).parameters.values()
    _, *borrowed = inspect.signature(DESCRIPTORS[descriptor]).parameters.values()
    measure.__signature__ = inspect.Signature([*own, *borrowed])  # type: ignore[attr-defined]
    return Metric(
        measure=measure,
        higher_is_better=False,
        range=(0.0, math.inf),
        identical=0.0,
        approximate=approximate,
    )


CAR = _metric("car", approximate=True)
LBP = _metric("lbp")
GABOR = _metric("gabor")
OPPONENT_GABOR = _metric("opponent-gabor", approximate=True)
