"""A study's SQLite file: its stimuli, its observers and their answers."""

import json
import random
import secrets
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from texsight.errors import FileError, OptionError
from texsight.options import check_whole
from texsight.studies.designs import DESIGNS

FILE = "study.sqlite"
VERSION = 1
MAX_OBSERVERS = 10_000

_APPLICATION_ID = int.from_bytes(b"txst")
_WAIT_S = 30
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE study (design TEXT NOT NULL, seed INTEGER NOT NULL, break_every INTEGER NOT NULL);
CREATE TABLE stimuli (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, source TEXT NOT NULL, condition TEXT NOT NULL,
    is_practice INTEGER NOT NULL, odd INTEGER, height INTEGER NOT NULL, width INTEGER NOT NULL,
    scores TEXT NOT NULL
);
CREATE TABLE observers (
    id INTEGER PRIMARY KEY, pseudonym TEXT NOT NULL UNIQUE, token TEXT NOT NULL UNIQUE,
    sequence TEXT NOT NULL
);
CREATE TABLE answers (
    observer INTEGER NOT NULL REFERENCES observers, position INTEGER NOT NULL,
    stimulus INTEGER NOT NULL REFERENCES stimuli, choices TEXT NOT NULL,
    response_ms REAL NOT NULL, received TEXT NOT NULL,
    PRIMARY KEY (observer, position)
) WITHOUT ROWID;
"""


class Stimulus(NamedTuple):
    id: int
    name: str
    source: str
    condition: str
    is_practice: bool
    odd: int | None
    """The right answer, if there is one."""
    height: int
    width: int
    scores: Mapping[str, float]
    """Those that came with it."""


class Observer(NamedTuple):
    id: int
    pseudonym: str
    token: str
    sequence: list[int]
    """The stimuli in their order, the practice first."""
    position: int
    """How many have been answered."""


class Answer(NamedTuple):
    pseudonym: str
    position: int
    stimulus: int
    choices: list[int]
    response_ms: float
    received: str


class OutOfTurnError(OptionError):
    """An answer is for another trial than the observer's next, and repeats none."""


def image_path(folder: Path, stimulus: int, part: str = "shown") -> Path:
    """What is "shown", or the "reference" or the "test" within that."""
    return folder / "stimuli" / f"{stimulus}-{part}.png"


def create(
    folder: Path, design: str, stimuli: Sequence[Stimulus], seed: int, break_every: int
) -> None:
    (folder / FILE).touch(0o600, exist_ok=False)  # It holds the links and the answer key.
    with closing(sqlite3.connect(folder / FILE)) as connection, connection:
        connection.executescript(_SCHEMA)
        connection.execute("INSERT INTO study VALUES (?, ?, ?)", (design, seed, break_every))
        rows = ((*each[:-1], json.dumps(each.scores)) for each in stimuli)
        connection.executemany("INSERT INTO stimuli VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


class Study:
    """Any number of threads and processes may use one at once."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._path, self._lock = folder, folder.absolute() / FILE, Lock()
        if not self._path.is_file():
            raise FileError(f"{folder} is no study: it has no {FILE}; make one with study new")
        with self._opened() as connection:
            kind, version = (
                connection.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version")
            )
            if kind != _APPLICATION_ID:
                raise FileError(f"cannot read {folder / FILE}: it is not a texsight study")
            if version > VERSION:
                raise FileError(
                    f"cannot read {folder / FILE}: it is from a later texsight; upgrade texsight"
                )
            self.kind, self._seed, self.break_every = connection.execute(
                "SELECT * FROM study"
            ).fetchone()
            rows = connection.execute("SELECT * FROM stimuli ORDER BY id").fetchall()
        self.design = DESIGNS[self.kind]
        self.stimuli = {row[0]: Stimulus._make([*row[:-1], json.loads(row[-1])]) for row in rows}
        self.practice = sum(each.is_practice for each in self.stimuli.values())

    def invite(self, count: int) -> list[Observer]:
        """New observers, each with a seeded order of their own."""
        check_whole("the number of observers", count, 0, MAX_OBSERVERS)
        practice, trials = (
            [s.id for s in self.stimuli.values() if s.is_practice == is_it] for is_it in (1, 0)
        )
        with self._opened(writing=True) as connection:
            (known,) = connection.execute("SELECT coalesce(max(id), 0) FROM observers").fetchone()
            for number in range(known + 1, known + 1 + count):
                order = random.Random(f"{self._seed} {number}").sample(trials, len(trials))
                row = number, f"P{number:02}", secrets.token_hex(16), json.dumps(practice + order)
                connection.execute("INSERT INTO observers VALUES (?, ?, ?, ?)", row)
            return _observers(connection, "WHERE id > ?", known)

    def observers(self) -> list[Observer]:
        with self._opened() as connection:
            return _observers(connection, "")

    def observer(self, token: str) -> Observer | None:
        with self._opened() as connection:
            return next(iter(_observers(connection, "WHERE token = ?", token)), None)

    def record(
        self, observer: Observer, position: int, choices: Sequence[int], response_ms: float
    ) -> None:
        """The answer is on disk when this returns. Sent again, it counts once."""
        limits = [len(question.choices) for question in self.design.questions]
        if len(choices) != len(limits) or not all(
            1 <= c <= n for c, n in zip(choices, limits, strict=True)
        ):
            raise OptionError(f"the answer must be {len(limits)} number(s) from 1 to {limits[0]}")
        with self._opened(writing=True) as connection:
            query = "SELECT choices FROM answers WHERE observer = ? AND position = ?"
            if connection.execute(query, (observer.id, position)).fetchone() == (
                json.dumps(choices),
            ):
                return
            (current,) = _observers(connection, "WHERE id = ?", observer.id)
            if position != current.position or position >= len(current.sequence):
                raise OutOfTurnError(f"trial {position} is out of turn")
            now = datetime.now(UTC).isoformat(timespec="milliseconds")
            row = (
                observer.id,
                position,
                current.sequence[position],
                json.dumps(choices),
                response_ms,
                now,
            )
            connection.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?)", row)

    def answers(self) -> list[Answer]:
        query = """
            SELECT pseudonym, position, stimulus, choices, response_ms, received
            FROM answers JOIN observers ON observer = id ORDER BY id, position
        """
        with self._opened() as connection:
            rows = connection.execute(query).fetchall()
        return [Answer._make([*row[:3], json.loads(row[3]), *row[4:]]) for row in rows]

    @contextmanager
    def _opened(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction. There is no write-ahead log, so the one file always holds everything."""
        try:
            # Threads queue here, which is fairer than SQLite's own waiting.
            with (
                self._lock,
                closing(
                    sqlite3.connect(f"{self._path.as_uri()}?mode=rw", _WAIT_S, uri=True)
                ) as connection,
                connection,
            ):
                connection.execute("PRAGMA synchronous = EXTRA")
                connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                yield connection
        except sqlite3.Error as error:
            raise FileError(f"cannot use {self.folder / FILE}: {error}") from error


def _observers(connection: sqlite3.Connection, where: str, *values: Any) -> list[Observer]:
    answered = "SELECT count(*) FROM answers WHERE observer = id"
    rows = connection.execute(f"SELECT *, ({answered}) FROM observers {where} ORDER BY id", values)
    return [Observer._make([*row[:3], json.loads(row[3]), row[4]]) for row in rows]
