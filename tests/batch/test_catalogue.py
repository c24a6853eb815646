from pathlib import Path

import pytest

from texsight.batch.catalogue import Catalogue
from texsight.errors import FileError


def test_one_result_never_stands_for_two_namesakes(tmp_path):
    (tmp_path / "y").mkdir()
    (result := tmp_path / "y/wood.jpg").touch()
    catalogue = Catalogue([tmp_path], [])
    assert catalogue.made_from("y/wood.png", Path("y/wood.png")) == result
    with pytest.raises(FileError, match=r"may be of y.wood\.png or of x.wood\.png"):
        catalogue.made_from("x/wood.png", Path("x/wood.png"))
