import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import texsight as ts
from texsight.studies.database import Study, image_path


def trials(study):
    return [each for each in study.stimuli.values() if not each.is_practice]


def picture(study, stimulus, part="shown"):
    return ts.read_image(image_path(study.folder, stimulus.id, part))


def test_a_pair_is_the_unscaled_middles_and_each_original_is_also_hidden_among_them(
    study_of, textures
):
    study, original = study_of("fidelity"), ts.read_image(textures / "c.png")
    strong, reference = trials(study)[-2:]
    blurred = ts.degrade(original, "blur", sigma_px=4)
    np.testing.assert_array_equal(picture(study, strong)[:, :101], original[49:150, 77:178])
    np.testing.assert_array_equal(picture(study, strong)[:, -101:], blurred[49:150, 77:178])
    np.testing.assert_array_equal(*(picture(study, reference, e) for e in ("reference", "test")))
    assert reference.name == "c reference"


def test_the_key_is_right_and_balanced(study_of):
    study = study_of("oddity", repeats=2)
    assert Counter(each.odd for each in trials(study)) == dict.fromkeys([1, 2, 3, 4], 3)
    for each in trials(study):
        shown = picture(study, each)
        parts = [shown[y : y + 101, x : x + 101] for y in (0, 125) for x in (0, 125)]
        np.testing.assert_array_equal(parts.pop(each.odd - 1), picture(study, each, "test"))
        np.testing.assert_array_equal(parts, [picture(study, each, "reference")] * 3)


@pytest.mark.parametrize("is_brought", [False, True])
def test_a_synthesis_is_shown_among_different_parts(study_of, textures, is_brought):
    (textures / "mine").mkdir()
    ts.write_image(textures / "mine/a.png", ts.read_image(textures / "a.png")[::-1, ::-1])
    version = {"results": textures / "mine"} if is_brought else {"synthesizers": "graphcut"}
    study = study_of("oddity", degradations=(), paths=textures / "a.png", size_px=48, **version)
    shown = picture(study, trials(study)[0])
    assert len({shown[y : y + 48, x : x + 48].tobytes() for y in (0, 72) for x in (0, 72)}) == 4


def test_results_are_matched_by_name_and_a_texture_without_one_is_left_out(study_of, textures):
    (textures / "mine").mkdir()
    ts.write_image(textures / "mine/B.tif", np.full((60, 300), 9, np.uint8))
    study = study_of("fidelity", degradations=(), results=textures / "mine")
    assert [each.name for each in trials(study)] == ["b mine", "b reference"]
    assert {each.height for each in trials(study)} == {60}
    np.testing.assert_array_equal(
        picture(study, trials(study)[0], "test"), np.full((60, 101, 3), 9)
    )


def test_conditions_and_practice_have_one_size_and_repeats_have_other_pictures(study_of, textures):
    changes = {"degradations": "noise", "synthesizers": "graphcut", "size_px": None, "repeats": 2}
    study = study_of("oddity", paths=textures / "a.png", **changes)
    assert {(each.height, each.width) for each in study.stimuli.values()} == {(174, 216)}
    for part in "reference", "test":
        assert len({picture(study, each, part).tobytes() for each in trials(study)}) == 4


@pytest.mark.parametrize(("design", "blurs"), [("fidelity", 1), ("oddity", 2)])
def test_several_results_of_one_original_are_a_repeat_each(study_of, textures, design, blurs):
    (textures / "mine").mkdir()
    for seed in 10, 2:
        ts.write_image(textures / f"mine/a.seed{seed}.png", np.full((64, 64), seed, np.uint8))
    study = study_of(design, paths=textures / "a.png", results=textures / "mine")
    own = {e.name: picture(study, e, "test").max() for e in trials(study) if e.condition == "mine"}
    assert own == {"a mine 1": 2, "a mine 2": 10}
    assert sum(each.condition == "blur:4" for each in trials(study)) == blurs


def test_transparency_is_synthesized_as_by_synthesize_and_shown_on_one_backdrop(study_of, tmp_path):
    cutout = np.random.default_rng(0).integers(0, 256, (96, 96, 4), np.uint8)
    cutout[..., 3] = 255 * (np.arange(96) % 8 < 4)
    cutout[:48, :, :3] //= 2
    ts.write_image(path := tmp_path / "cutout.png", cutout)
    (failure,) = ts.new_study("oddity", path, tmp_path / "s", synthesizers="portilla").failures
    assert "cannot carry transparency" in failure.message
    study = study_of("oddity", paths=path, degradations=(), synthesizers="graphcut")
    shown = picture(study, trials(study)[0])
    colours = Counter(map(tuple, shown.reshape(-1, 3).tolist()))
    del colours[128, 128, 128]
    assert colours.most_common(1)[0][1] > 0.45 * 4 * 48**2


def test_orders_follow_the_seed_and_links_do_not(study_of, tmp_path):
    first, again = (study_of("fidelity", output=tmp_path / name) for name in "xy")
    observers = [*first.observers(), *first.invite(1)]
    assert [each.sequence for each in again.observers()] == [
        each.sequence for each in observers[:2]
    ]
    assert len({tuple(each.sequence) for each in observers}) == 3
    assert {tuple(sorted(each.sequence)) for each in observers} == {tuple(first.stimuli)}
    assert len({each.token for each in observers + again.observers()}) == 5


def test_a_study_is_never_replaced_and_a_refused_one_leaves_nothing(study_of, tmp_path):
    study_of("regularity")
    with pytest.raises(ts.FileError, match="may hold answers"):
        study_of("regularity")
    for changes in {"degradations": []}, {"degradations": "x"}, {"repeats": 2}:
        with pytest.raises(ts.OptionError):
            study_of("fidelity", **changes)
    assert study_of("fidelity", paths=[tmp_path / "none.png"]) is None
    assert sorted(each.name for each in tmp_path.iterdir()) == ["private", "regularity"]


def test_the_frozen_database_of_version_1_goes_on_and_a_later_one_is_refused(tmp_path):
    shutil.copy(Path(__file__).with_name("study-1.sqlite"), tmp_path / "study.sqlite")
    study = Study(tmp_path)
    (observer,) = study.observers()
    assert (study.kind, observer.position, observer.sequence) == ("oddity", 2, [1, 3, 2])
    assert study.stimuli[3] == (3, "002", "wood", "C", False, 4, 64, 64, {"SSIM": 0.25})
    study.record(observer, 2, [1], 5.0)
    assert [each[2:5] for each in study.answers()] == [(1, [2], 810.5), (3, [4], 1500), (2, [1], 5)]
    with closing(sqlite3.connect(tmp_path / "study.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 2")
    with pytest.raises(ts.FileError, match="later texsight"):
        Study(tmp_path)
