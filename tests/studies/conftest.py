import pytest

import texsight as ts
from texsight.studies.database import Study

BLURS = [("blur", {"sigma_px": sigma}) for sigma in (1, 4)]


@pytest.fixture
def study_of(textures, tmp_path):
    def make(kind, **changes):
        options = {
            "degradations": [] if kind == "regularity" else BLURS,
            "size_px": 101,
            "observers": 2,
            "break_every": 4,
            "workers": 1,
            "paths": [textures],
            "output": tmp_path / kind,
        } | changes
        return Study(options["output"]) if ts.new_study(kind, **options).records else None

    return make
