from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import texsight as ts
from texsight.coding.budget import bytes_in, shares
from texsight.coding.search import Search
from texsight.coding.trials import Trial


def run(budget, output="web", **options):
    return ts.compress_files("art", output, "jpeg", budget=budget, workers=1, **options)


def on_disk(folder="web"):
    return sum(path.stat().st_size for path in Path(folder).rglob("*.jpg"))


def test_sizes_are_read_as_people_write_them():
    texts = "20MB", "20 mb", "1.5GiB", "800k", "123", 123, "64 B"
    assert list(map(bytes_in, texts)) == [2e7, 2e7, 1.5 * 2**30, 8e5, 123, 123, 64]
    for text in ("", "0", "-1MB", "1,5MB", "20 pixels", "MB", 1.5, True):
        with pytest.raises(ts.OptionError, match="pass a size"):
            bytes_in(text)


TRIALS = st.lists(st.tuples(st.integers(1, 30), st.integers(0, 9)), min_size=1, max_size=4)


@settings(derandomize=True)
@given(st.lists(TRIALS, min_size=1, max_size=4), st.integers(1, 90))
def test_the_choice_among_trials_equals_brute_force(files, budget):
    rest = dict.fromkeys(("variant", "quality", "score", "details", "exact"))
    blank = dict.fromkeys(("role", "judge", "variants", "cues", "png_size", "chroma_load", "blind"))
    searches = [
        Search(**blank, trials=[Trial(size=size, load=load, **rest) for size, load in trials])
        for trials in files
    ]
    fitting = [each for each in product(*files) if sum(size for size, _ in each) <= budget]
    found = shares(searches, budget)
    assert bool(found) == bool(fitting)
    if found:
        assert sum(trial.size for trial in found[1]) <= budget
        best = min(max(load for _, load in each) for each in fitting)
        assert max(trial.load for trial in found[1]) == best


@pytest.mark.parametrize("budget", [3500, 7000])
def test_the_budget_is_filled_and_the_worst_beats_one_quality_for_all(library, budget):
    scores = [record["score"] for record in run(budget).records]
    assert 0.95 * budget < on_disk() <= budget
    sources = [ts.read_image(path) for path in sorted(Path("art").rglob("*.*"))]
    for quality in range(100, 0, -1):
        for n, image in enumerate(sources):
            colour = {"subsampling": "4:2:0"} if image.ndim == 3 else {}
            ts.write_image(f"{n}.jpg", image, quality=quality, **colour)
        if sum(Path(f"{n}.jpg").stat().st_size for n in range(3)) <= budget:
            break
    alike = [ts.compare(image, f"{n}.jpg", "fidelity").score for n, image in enumerate(sources)]
    assert min(scores) > min(alike)
    assert np.ptp(scores) < np.ptp(alike)


def test_the_prediction_alone_keeps_the_budget_too(library):
    assert len(run(5000, search=False).records) == 3
    assert 4700 < on_disk() <= 5000


def test_a_budget_too_small_writes_nothing_and_a_large_one_loses_nothing(library):
    with pytest.raises(ts.OptionError, match="budget is 300 bytes, but the smallest files need"):
        run(300)
    assert on_disk() == 0
    survey = ts.compress_files("art", "web", budget="1MB", workers=1)
    assert [record["lossless"] for record in survey.records] == [True] * 3
    with pytest.raises(ts.OptionError, match="only one of them"):
        run("1MB", target="same")


def test_the_set_is_skipped_or_redone_as_a_whole(library, pebbles):
    Path("art/broken.png").write_bytes(b"no")
    run(6000)
    again = run(6000)
    assert ([each["skipped"] for each in again.records], len(again.failures)) == ([True] * 3, 1)
    ts.write_image("art/new.png", pebbles)
    assert [record["skipped"] for record in run(6000).records] == [False] * 4
    assert on_disk() <= 6000
