import numpy as np
import PIL.Image

from texsight.batch.inputs import find_images
from texsight.imaging.writing import write_drawing, write_image


def test_folders_are_searched_by_suffix_at_any_depth(tmp_path):
    wanted = ["a.PNG", "b/deep/c.jpeg", "z.exr"]
    for name in [*wanted, "notes.txt", "._a.png", ".git/x.png"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    assert find_images([tmp_path]) == ([tmp_path / name for name in wanted], [])


def test_named_files_are_kept_in_order_and_once(tmp_path):
    (tmp_path / "a.png").touch()
    named = [tmp_path / "missing.txt", tmp_path / "a.png", tmp_path]
    assert find_images(named) == (named[:2], [])


def test_a_folder_without_images_is_a_failure(tmp_path):
    files, [failure] = find_images([tmp_path])
    assert (files, failure.path) == ([], tmp_path)
    assert "there are no images in" in failure.message


def test_drawings_are_known_by_their_mark_and_not_by_their_name(tmp_path):
    picture, own, drawn = np.eye(4), tmp_path / "a.overlay.png", tmp_path / "out" / "b.overlay.png"
    write_image(own, picture)
    write_drawing(drawn, picture)
    assert [find_images(each)[0] for each in (tmp_path, drawn.parent)] == [[own], [drawn]]
    with PIL.Image.open(drawn) as image:
        assert (image.text, image.getpixel((1, 1))) == ({"Software": "texsight drawing"}, 65535)
