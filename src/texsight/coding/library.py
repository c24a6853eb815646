"""Compress many files, and store each as it comes."""

import errno
import hashlib
import json
from collections.abc import Mapping
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from texsight.batch.outcomes import Failure, Record, Survey
from texsight.batch.running import Batch, Outcomes
from texsight.coding.budget import RateControl
from texsight.coding.calibration import judges_for
from texsight.coding.compressing import compress_subject
from texsight.coding.destinations import Destination, Origin
from texsight.coding.judging import Judges
from texsight.coding.manifest import sha256_of
from texsight.coding.results import VERSION, Compressed
from texsight.coding.settings import Settings
from texsight.coding.subject import subject_of
from texsight.errors import FileError
from texsight.imaging.formats import FORMATS
from texsight.imaging.places import located

_STOPS_THE_RUN = errno.ENOSPC, errno.EDQUOT, errno.EROFS


@dataclass(frozen=True)
class Library:
    """A run over a destination's sources."""

    destination: Destination
    settings: Settings
    roles: Mapping[Path, str]
    batch: Batch

    def compress(self, budget: int | None) -> Survey:
        """Each to the target, or all within a budget of bytes."""
        files, failures = list(self.destination.places), self.destination.failures
        if not files:
            return Survey(self.batch.gather(self._to_target([]), 0, failures), failures)
        self.destination.prepare()
        with closing(self.destination):
            outcomes = self._to_target(files) if budget is None else self._within(files, budget)
            return Survey(
                self.batch.gather(outcomes, len(files), failures, self.batch.on_record), failures
            )

    def _to_target(self, files: list[Path]) -> Outcomes[Record]:
        stamp, todo = self._stamp(), []
        for index, file in enumerate(files):
            role = self.roles[file]
            if early := self._finished(file, _digest(stamp, role)) or self._refusal(file):
                yield index, early
            else:
                todo.append((file, role, index))
        if not todo:
            return
        job = partial(_compress, settings=self.settings, judges=judges_for(self.settings))
        with closing(self.batch.stream(job, todo, slow=True)) as outcomes:
            for n, outcome in outcomes:
                file, role, index = todo[n]
                if isinstance(outcome, Failure):
                    yield index, outcome
                else:
                    yield (
                        index,
                        self._stored(file, Origin(outcome[0], _digest(stamp, role)), outcome[1]),
                    )

    def _within(self, files: list[Path], budget: int) -> Outcomes[Record]:
        """Every file's share depends on all the others, so one change has the whole set redone."""
        roles, hashes = self.roles, {f: sha256_of(f) or "" for f in files}
        everything = [(self.destination.places[file], roles[file], hashes[file]) for file in files]
        stamp = _digest(self._stamp(), budget, sorted(everything))
        outcomes: dict[Path, Record | Failure] = {}
        for file in files:
            if early := self._finished(file, stamp) or self._refusal(file):
                outcomes[file] = early
        with closing(RateControl(self.settings, judges_for(self.settings), self.batch)) as control:
            control.probe({file: roles[file] for file in files if file not in outcomes})
            if len(control):
                control.probe(
                    {f: roles[f] for f in outcomes if not isinstance(outcomes[f], Failure)}
                )
                for file, made in control.share(budget, hashes):
                    outcomes[file] = self._stored(file, Origin(hashes[file], stamp), made)
        outcomes |= control.failures
        yield from enumerate(outcomes[file] for file in files)

    def _stamp(self) -> str:
        return _digest(VERSION, asdict(self.settings))

    def _finished(self, file: Path, stamp: str) -> Record | None:
        found = self.destination.finished(file, stamp)
        return _record(file, *found, skipped=True) if found else None

    def _refusal(self, file: Path) -> Failure | None:
        likely = FORMATS[self.settings.formats[0]].suffixes[0]
        try:
            self.destination.check(file, likely if self.settings.target != "lossless" else None)
        except FileError as error:
            return Failure.of(file, str(error))
        return None

    def _stored(self, file: Path, origin: Origin, made: Compressed) -> Record | Failure:
        try:
            facts = _facts(file.stat().st_size, made)
            return _record(file, self.destination.store(file, origin, made, facts), facts)
        except OSError as error:
            if getattr(error.__cause__, "errno", None) in _STOPS_THE_RUN:
                raise
            return Failure.of(file, str(error))


def _compress(
    task: tuple[Path, str, int], *, settings: Settings, judges: Judges
) -> tuple[str, Compressed]:
    # Hashed before it is read: if it changes in between, the next run does it again.
    digest = sha256_of(located(task[0])) or ""
    return digest, compress_subject(subject_of(task[0], task[1], settings), settings, judges)


def _digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=repr).encode()).hexdigest()


def _facts(source_bytes: int, made: Compressed) -> Record:
    return {
        "role": made.role,
        "format": made.format,
        **made.settings,
        "lossless": made.lossless,
        "kept": made.kept,
        "source_bytes": source_bytes,
        "bytes": len(made.data),
        "metric": made.metric,
        "score": made.score,
        "target": made.target,
        "reached": made.reached,
        "encodes": made.encodes,
        "details": dict(made.details),
    }


def _record(file: Path, output: Path, facts: Record, *, skipped: bool = False) -> Record:
    return {"file": str(file), "output": str(output), "skipped": skipped, **facts}
