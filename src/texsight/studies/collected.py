"""Observers' answers in a table: long, with a row for each, or wide, with a column for each."""

import re
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from texsight.batch.inputs import caseless
from texsight.errors import FileError, OptionError
from texsight.imaging.arrays import Doubles
from texsight.imaging.formats import FORMAT_OF_SUFFIX
from texsight.jobs.ratings import look_alikes
from texsight.studies.designs import CHANCE, REFERENCE
from texsight.studies.responses import Item, Responses
from texsight.tables.table import Cells, Table, listed, shown, spelling_of
from texsight.tables.writing import as_given

# An earlier name counts first. Each may also end in "name" or "id".
_ROLES = {
    "observer": "observer subject participant rater judge viewer worker assessor user",
    "stimulus": "stimulus stimuli pvs video image picture item file texture test",
    "score": "score rating opinion vote grade value answer response",
    "correct": "correct iscorrect accuracy",
    "chance": "chance",
    "scale_min": "scalemin",
    "scale_max": "scalemax",
    "question": "question",
    "source": "source content src material",
    "condition": "condition hrc method filter distortion",
    "response_ms": "responsems rtms responsetimems",
    "is_reference": "isreference",
    "reference": "reference ref original",
    "test": "test distorted image",
}
_DETAILS = "source", "condition", "is_reference", "reference", "test"
_SUMMARY = re.compile(
    r"(d?mos|mean|average|avg|median|std|sd|stdev|sem|var|sum|total|ci|min|max)(std|ci|95|low|high|score)*"
)
_OTHER = {
    "n",
    "count",
    "id",
    "index",
    "age",
    "sex",
    "gender",
    "trial",
    "order",
    "session",
    "width",
    "height",
}
_LIKE_AN_OBSERVER = re.compile(r"(s|p|o|u|subj|obs|observer|subject|participant|user|rater)?\d+")


def collected(table: Table, originals: str | None, chance: float | None) -> Responses:
    """`originals` is a part of the names of the stimuli that are their sources' originals."""
    roles, notes = _roles_of(table), list(table.notes)
    rows = pd.DataFrame(
        {role: _texts(table, roles[role]) for role in _DETAILS if role in roles},
        range(len(table.rows)),
    )
    is_long = bool(roles.keys() & {"score", "correct"})
    answers = _long(table, roles, rows) if is_long else _wide(table, roles, rows, notes)
    answers = answers[np.isfinite(answers.score)]
    if answers.empty:
        raise FileError(f"{table.path} has no scores; it needs one for each observer and stimulus")
    for column in answers.observer, answers.stimulus, rows.get("source"), rows.get("condition"):
        notes += () if column is None else look_alikes(column.unique().tolist())
    if "correct" in roles and chance is None:
        chance = float(table.numbers(roles["chance"])[0]) if "chance" in roles else CHANCE
    if chance is not None and not 0 < chance < 1:
        raise OptionError(f"chance is {chance!r}; pass a share between 0 and 1")
    if chance is not None and not answers.score.isin([0, 1]).all():
        raise FileError(f"{table.path}: each answer must be right or wrong, as 1 or 0")
    items = dict.fromkeys(answers.stimulus, Item())
    for details in (
        rows.drop_duplicates("stimulus").to_dict("records") if "stimulus" in rows else ()
    ):
        if details["stimulus"] in items:
            items[details["stimulus"]] = _item(table.path, details, originals)
    if originals is not None and not any(e.is_reference and e.source for e in items.values()):
        raise OptionError(
            f"no stimulus with {originals!r} in its name has a source; {table.path} needs such "
            'names, and a column "source" or "content"'
        )
    ends = [table.numbers(roles[role]) for role in ("scale_min", "scale_max") if role in roles]
    known = np.concatenate([answers.score, *ends])
    scale = float(np.nanmin(known)), float(np.nanmax(known))
    return Responses(table.path.name, answers, items, chance, scale, notes)


def _texts(table: Table, name: str) -> Cells:
    """Names that differ only in letter case, kinds of space or the form of an accent are one."""
    firsts: dict[str, str] = {}
    return np.array(
        [firsts.setdefault(" ".join(caseless(e).split()), as_given(e)) for e in table.texts(name)],
        object,
    )


def _roles_of(table: Table) -> dict[str, str]:
    columns = {spelling_of(name): name for name in reversed(table.names)}
    roles = {}
    for role, words in _ROLES.items():
        spellings = (word + end for word in words.split() for end in ("name", "", "id"))
        if found := next(filter(None, map(columns.get, spellings)), None):
            roles[role] = found
    if "name" in columns:  # It may be anyone's, so it must go one to one with the stimuli.
        names = table.texts(columns["name"])
        if "stimulus" in roles:
            own = table.texts(roles["stimulus"])
            fits = len(set(own)) == len(set(names)) == len(set(zip(own, names, strict=True)))
        else:
            fits = "observer" in roles and bool(roles.keys() & {"score", "correct"})
        if fits:
            roles["stimulus"] = columns["name"]
    return roles


def _name_stimuli(rows: pd.DataFrame, names: Cells) -> None:
    """A name that stands under several conditions is a source's."""
    rows["stimulus"] = names
    if "condition" in rows and (rows.groupby("stimulus").condition.nunique() > 1).any():
        rows["source"] = rows.get("source", names)
        rows["stimulus"] = (rows.stimulus + " " + rows.condition).where(names != "", "")


def _long(table: Table, roles: dict[str, str], rows: pd.DataFrame) -> pd.DataFrame:
    for role in (each for each in ("observer", "stimulus") if each not in roles):
        raise FileError(
            f"{table.path} has scores, but no column {role!r} among {listed(table.names)}; "
            "name one so"
        )
    is_choice = "correct" in roles
    _name_stimuli(rows, _texts(table, roles["stimulus"]))
    answers = pd.DataFrame(
        {"observer": _texts(table, roles["observer"]), "stimulus": rows.stimulus}
    )
    answers["question"] = _texts(table, roles["question"]) if "question" in roles else "score"
    answers["score"] = table.numbers(roles["correct" if is_choice else "score"], truths=is_choice)
    if "response_ms" in roles:
        answers["response_ms"] = table.numbers(roles["response_ms"])
    for role in "observer", "stimulus":
        for row in table.rows[(answers[role] == "") & np.isfinite(answers.score)]:
            raise FileError(f"{table.path}, row {row}: it has a score but no {role}; fill it in")
    return answers


def _wide(
    table: Table, roles: dict[str, str], rows: pd.DataFrame, notes: list[str]
) -> pd.DataFrame:
    down, across = ("observer", "stimulus") if "observer" in roles else ("stimulus", "observer")
    label = roles.get(down, table.names[0])
    columns = [
        name
        for name in table.names
        if name not in (label, *roles.values())
        and not (spelling_of(name) in _OTHER or _SUMMARY.fullmatch(spelling_of(name)))
        and table.is_numeric(name)
    ]
    like = {name for name in table.names if _LIKE_AN_OBSERVER.fullmatch(spelling_of(name))}
    is_clear = down in roles or (like >= set(columns) and label not in like)
    if not is_clear or len(columns) < 2 or {"observer", "stimulus"} <= roles.keys():
        raise FileError(
            f"{table.path} needs the columns observer, stimulus and score; or one called stimulus "
            f"or observer, and one for each of the other kind. It has {listed(table.names)}"
        )
    names = _texts(table, label)
    scores = np.stack([table.numbers(name, truths=True) for name in columns], axis=1)
    is_summary = np.array([bool(_SUMMARY.fullmatch(spelling_of(name))) for name in names])
    scores[is_summary] = np.nan
    _check_one_scale(table, columns, scores)
    for row in table.rows[(names == "") & np.isfinite(scores).any(axis=1)]:
        raise FileError(f"{table.path}, row {row}: it has scores but no {down}; fill it in")
    if down == "stimulus":
        _name_stimuli(rows, names)
        names = rows.stimulus.to_numpy()
    skipped = [name for name in table.names if name not in (label, *columns, *roles.values())]
    skipped += names[is_summary].tolist()
    passed = f"; passed over: {listed(skipped)}" if skipped else ""
    notes.append(
        f"each row is taken as one {down}, and each of {len(columns)} columns as one "
        f"{across}{passed}"
    )
    cells = {down: names.repeat(len(columns)), across: columns * len(names)}
    answers = pd.DataFrame(cells | {"question": "score", "score": scores.ravel()})
    return answers[["observer", "stimulus", "question", "score"]]


def _check_one_scale(table: Table, columns: list[str], scores: Doubles) -> None:
    frame = pd.DataFrame(scores)
    usual = max(float(frame.abs().max().median()), 1)
    for index in np.flatnonzero(frame.abs().median() > 5 * usual):
        raise FileError(
            f"{table.path}: {shown(columns[index])} is on another scale than the other scores; "
            "delete that column"
        )


def _item(path: Path, details: dict[str, str], originals: str | None) -> Item:
    files = (PureWindowsPath(details.get(role, "")) for role in ("reference", "test"))
    first, second = (
        path.parent / e.as_posix() if e.suffix.lower() in FORMAT_OF_SUFFIX else None for e in files
    )
    condition = details.get("condition", "")
    is_marked = (
        details.get("is_reference", "").lower() in ("1", "true") or condition.lower() == REFERENCE
    )
    is_reference = is_marked if originals is None else originals in details["stimulus"]
    is_there = second is not None and (first is not None or second.is_file())
    images = (first, second) if is_there else (None, None)
    return Item(
        details.get("source", details.get("reference", "")), condition, is_reference, *images
    )
