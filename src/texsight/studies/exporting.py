"""A study as a database of images and scores, which `evaluate` reads."""

from collections.abc import Iterable
from pathlib import Path

from texsight.batch.outcomes import Record
from texsight.imaging.outputs import check_outputs, make_folder, write_errors, write_whole
from texsight.imaging.reading import open_image
from texsight.studies.designs import TABLES
from texsight.studies.responses import Responses
from texsight.studies.results import StudyResults
from texsight.tables.writing import csv_bytes

_FILES = [f"{name}.csv" for name in ("ratings", "answers", *TABLES)]


def check_export(
    folder: Path, responses: Responses, *, force: bool, inputs: Iterable[Path]
) -> None:
    places = _places(responses)
    check_outputs(
        [folder / name for name in (*_FILES, *places.values())],
        force=force,
        inputs=[*inputs, *places],
    )


def write_export(folder: Path, results: StudyResults) -> None:
    """Observers appear by their pseudonyms; their links do not."""
    responses, places = results.responses, _places(results.responses)
    make_folder(folder / "images" if places else folder)
    for path, place in places.items():
        with open_image(path) as file:
            write_whole(folder / place, file.read())

    def about(name: str) -> Record:
        item = responses.items[name]
        images = {"reference": item.reference, "test" if item.reference else "image": item.test}
        found = {role: places[path] for role, path in images.items() if path}
        return {"stimulus": name, "source": item.source, "condition": item.condition} | found

    cells = {(e["source"], e["condition"]): e for e in results.tables.get("cells", ())}

    def rating(record: Record) -> Record:
        """Nothing numeric but the opinion, and for single images each method's score."""
        name, cell = record["stimulus"], (record["source"], record["condition"])
        row = about(name) | ({"pool": " ".join(cell)} if cells else {})
        row[results.opinion] = cells.get(cell, record)[results.opinion]
        scores = {} if responses.items[name].reference else results.scores
        return row | {metric: own.get(name) for metric, own in scores.items()}

    answers = responses.answers.rename(
        columns={} if responses.chance is None else {"score": "correct"}
    )
    if responses.chance is not None:
        answers["chance"] = responses.chance
    else:
        answers["scale_min"], answers["scale_max"] = responses.scale
    if any(each.is_reference for each in responses.items.values()):
        answers["is_reference"] = [int(responses.items[e].is_reference) for e in answers.stimulus]
    rows = answers.astype(object).where(answers.notna(), None).to_dict("records")
    rated = (e for e in results.main_stimuli if not responses.items[e["stimulus"]].is_reference)
    tables = {
        "ratings": map(rating, rated),
        "answers": (row | about(row["stimulus"]) for row in rows),
        **results.tables,
    }
    for name in _FILES:
        if (records := tables.get(name.removesuffix(".csv"))) is not None:
            write_whole(folder / name, csv_bytes(records))
        else:
            with write_errors(folder / name):  # An earlier export's would pass for this one's.
                (folder / name).unlink(missing_ok=True)


def _places(responses: Responses) -> dict[Path, str]:
    paths = (path for each in responses.items.values() for path in (each.reference, each.test))
    return {
        path: f"images/{n:04}{path.suffix}"
        for n, path in enumerate(dict.fromkeys(filter(None, paths)), 1)
    }
