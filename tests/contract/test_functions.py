"""What every function that takes an image must do, for every member of every family."""

import inspect
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from pictures import HARD, STORAGES, WALL, WORN, with_alpha

import texsight as ts
from texsight.attention import SALIENCY_MODELS
from texsight.coding import CODECS
from texsight.descriptors import DESCRIPTORS
from texsight.imaging.appearance import appearance
from texsight.imaging.entry import as_image
from texsight.quality import DEGRADATIONS, METRICS, REDUCED_METRICS
from texsight.structure import GRANULARITY_METHODS, REGULARITY_METHODS
from texsight.synthesis import SYNTHESIZERS


def analysis(image):
    found = ts.analyze(image)
    lattice = [] if found.lattice is None else found.lattice.ravel()
    return found.regularity, found.granularity, found.primitive_size_px, *lattice


def comparison(image, metric):
    other = np.resize(WORN, (*as_image(image).shape[:2], 3)) if METRICS[metric].aligned else WORN
    both = ts.compare(image, other, metric), ts.compare(other, image, metric)
    return [value for found in both for value in (found.score, *found.details.values())]


def synthesis(image, method):
    options = {"iterations": 1, "scales": 2} if method == "portilla" else {}
    made = ts.synthesize(image, (33, 40), method, **options)
    # Descent magnifies the last bit of a float, so its pixels only look alike.
    return made.statistics.vector() if made.statistics else appearance(made.image)


def relit(image):
    made = ts.btf.generate(image, image, size_px=32)
    return appearance(ts.btf.render_plane(made, light=(30, 60)))


def family(name, members, call):
    return {f"{name}-{member}": partial(call, member) for member in members}


CALLS = {
    "analyze": analysis,
    **family("regularity", REGULARITY_METHODS, lambda m, x: ts.regularity(x, m).score),
    **family("granularity", GRANULARITY_METHODS, lambda m, x: ts.granularity(x, m).score),
    **family("saliency", SALIENCY_MODELS, lambda m, x: ts.saliency(x, m)),
    **family("describe", DESCRIPTORS, lambda m, x: ts.describe(x, m)),
    **family("compare", METRICS, lambda m, x: comparison(x, m)),
    **family("signature", REDUCED_METRICS, lambda m, x: ts.signature(x, m).numbers),
    **family("degrade", DEGRADATIONS, lambda m, x: appearance(ts.degrade(x, m))),
    # `adaptive` only chooses among the others.
    **family("synthesize", set(SYNTHESIZERS) - {"adaptive"}, lambda m, x: synthesis(x, m)),
    **family("compress", CODECS, lambda m, x: appearance(ts.compress(x, m, bits=8).decoded())),
    "pack": lambda image: appearance(ts.unpack(ts.pack(image, bits=8))),
    "cooccurrence": partial(ts.cooccurrence, levels=8),
    "portilla_statistics": lambda image: ts.portilla_statistics(image).vector(),
    "segment": lambda image: ts.segment(image).labels,
    "find_defects": lambda image: ts.find_defects(image).map,
    "find_defects-good": lambda image: ts.find_defects(image, [image]).map,
    "generate": relit,
}
MAKES_PIXELS = "degrade", "synthesize", "compress", "pack", "generate"
TAKES_ANY_SIZE = "degrade", "compress", "pack", "generate"
each_call = pytest.mark.parametrize("name", sorted(CALLS))


def answer(name, image):
    found = np.asarray(CALLS[name](image), float)
    assert np.isfinite(found).all()
    return found


def assert_same(name, found, expected):
    """Pixels may be rounded to another depth."""
    slack = 1.01 / 255 if name.startswith(MAKES_PIXELS) else 1e-4
    np.testing.assert_allclose(found, expected, rtol=2e-3, atol=slack)


def test_no_public_function_of_an_image_is_left_out():
    functions = (getattr(ts, name) for name in ts.__all__)
    of_images = {
        each.__name__
        for each in filter(inspect.isfunction, functions)
        if next(iter(inspect.signature(each).parameters)) in ("image", "exemplar")
    }
    assert of_images <= {name.partition("-")[0] for name in CALLS}


@each_call
def test_hard_pictures_get_a_finite_answer(name):
    for title, picture in HARD.items():
        try:
            answer(name, picture)
        except ts.TexsightError as error:
            cannot_hold = title in ("clear", "holed") and name.endswith(("jpeg", "portilla"))
            assert cannot_hold or (name == "find_defects" and "no lattice" in str(error)), title  # noqa: PT017


@each_call
def test_every_storage_of_a_picture_gives_one_answer(name, tmp_path):
    expected = answer(name, WALL)
    for store in STORAGES.values():
        assert_same(name, answer(name, store(WALL)), expected)
    ts.write_image(path := tmp_path / "стена 墙 1.tif", WALL)
    assert_same(name, answer(name, path), expected)
    grey = WALL[..., 1]
    assert_same(name, answer(name, np.dstack([grey] * 3)), answer(name, grey))


@pytest.mark.parametrize("name", sorted(n for n in CALLS if not n.startswith(MAKES_PIXELS)))
def test_what_lies_under_alpha_0_is_ignored(name):
    holed = with_alpha(WALL)
    holed[20:40, 40:70, 3] = 0
    scrawled = np.where(holed[..., 3:] == 0, np.uint8((9, 250, 0, 0)), holed)
    np.testing.assert_array_equal(answer(name, holed), answer(name, scrawled))


@each_call
def test_threads_do_not_disturb_each_other(name):
    pictures = [WALL[:, : 100 + 9 * number] for number in range(3)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(partial(answer, name), pictures))
    for picture, found in zip(pictures, together, strict=True):
        np.testing.assert_array_equal(found, answer(name, picture))


@each_call
@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.full((40, 40), np.nan), "NaN"),
        (WALL.astype(float), "must lie in 0..1"),
        (WALL.astype(int), "range of int64 values is unknown"),
        (WALL.transpose(2, 0, 1), "channels last"),
        (WALL[5:5], "x0 px"),
        (np.broadcast_to(np.uint8(0), (16_384, 16_385)), "over the limit"),
        ("missing.png", "no such file"),
    ],
    ids=["nan", "range", "signed", "planes", "empty", "huge", "missing"],
)
def test_a_bad_image_is_refused_in_one_line_with_its_cause(name, image, cause):
    with pytest.raises(ts.TexsightError, match=f"^[^\n]*{cause}[^\n]*$"):
        CALLS[name](image)


@each_call
def test_a_tiny_image_is_taken_or_refused_as_too_small(name):
    for tiny in WALL[:1, :1], WALL[:1, :31]:
        if name.startswith(TAKES_ANY_SIZE):
            answer(name, tiny)
        else:
            with pytest.raises(ts.ImageError, match="use a larger"):
                answer(name, tiny)


def test_the_names_that_programs_rely_on():
    fields = {
        ts.analyze(WALL): "regularity kind granularity primitive_size_px lattice",
        ts.regularity(WALL, method="structure"): "score",
        ts.granularity(WALL, method="scale"): "score",
        ts.compare(WALL, WORN, metric="texture"): "score higher_is_better map",
        ts.evaluate(scores=range(9), opinions=np.arange(9) ** 2): "plcc srocc rmse mae",
        ts.synthesize(WALL, size=(40, 50), method="auto", tile=False, maps=None, seed=0): (
            "image maps method"
        ),
        ts.compress(WALL, format="auto"): "data format settings score",
        ts.segment(WALL, regions=None): "labels",
        ts.find_defects(WALL, good=None): "map mask defective",
    }
    for result, names in fields.items():
        assert all(hasattr(result, name) for name in names.split())
        assert result._repr_png_().startswith(b"\x89PNG")
        with pytest.raises(AttributeError):
            setattr(result, names.split()[0], None)
    (fixation,) = ts.detect_fixations(time_ms=range(200), x=[5] * 200, y=[7] * 200, ppd=30)
    assert (fixation.start_ms, fixation.end_ms > 190, fixation.x, fixation.y) == (0, True, 5, 7)
