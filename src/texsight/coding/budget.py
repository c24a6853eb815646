"""Rate control: share bytes across a set so that its worst texture looks as good as possible.

That optimum gives every texture the same load. Each round guesses the load that fills the budget
from all trials so far, and has every search aim at it. The choice is made among files in hand, so
the budget is never passed.
"""

import bisect
import hashlib
import math
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import NamedTuple

from texsight.batch.outcomes import Failure
from texsight.batch.running import Batch
from texsight.coding.compressing import out_of_reach
from texsight.coding.judging import Judges
from texsight.coding.results import Compressed
from texsight.coding.search import Search
from texsight.coding.settings import Settings
from texsight.coding.subject import subject_of
from texsight.coding.trials import Trial
from texsight.errors import ImageError, OptionError
from texsight.imaging.outputs import write_errors

_UNITS = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12, "ki": 2**10, "mi": 2**20, "gi": 2**30}
_SPOOL = "a temporary file, in the folder that TMPDIR names"
_ROUNDS = 6
_NEAR_ENOUGH = 1.02  # The worst load in hand, over the least that seems possible.
_LEVELS = -8.0, 12.0


def bytes_in(budget: int | str) -> int:
    """From a number of bytes, or from text such as "20MB" (of 1,000 kB) or "1.5 GiB"."""
    found = re.fullmatch(r"\s*(\d{1,18}\.?\d*)\s*([a-z]*?)b?\s*", str(budget).lower())
    size = int(float(found[1]) * _UNITS.get(found[2], 0)) if found else 0
    if size < 1 or not isinstance(budget, str | Integral):
        raise OptionError(f"budget is {budget!r}; pass a size such as 800kB or 20MB")
    return size


def common_load(searches: list[Search], budget: int) -> float:
    """The least load at which the set is expected to fit."""
    low, high = _LEVELS
    for _ in range(12):
        middle = (low + high) / 2
        fits = sum(search.expected_size(math.exp(middle)) for search in searches) <= budget
        low, high = (low, middle) if fits else (middle, high)
    return math.exp(high)


def shares(searches: list[Search], budget: int) -> tuple[float, list[Trial]] | None:
    """The least limit of load at which trials in hand fit, and a trial of each. None if none do."""

    def fits(limit: float) -> bool:
        return sum(search.nearest(limit).size for search in searches) <= budget

    loads = sorted({trial.load for search in searches for trial in search.trials})
    if (first := bisect.bisect_left(loads, True, key=fits)) == len(loads):
        return None
    chosen = [search.nearest(loads[first]) for search in searches]
    spare = budget - sum(trial.size for trial in chosen)
    for n in sorted(range(len(chosen)), key=lambda n: -chosen[n].load):  # The worst first.
        affordable = (trial for trial in searches[n].trials if trial.size <= chosen[n].size + spare)
        better = min(affordable, key=lambda trial: (trial.load, trial.size))
        spare, chosen[n] = spare + chosen[n].size - better.size, better
    return loads[first], chosen


class _Turn(NamedTuple):
    file: Path
    role: str
    search: Search | None


class RateControl:
    """The searches of a set. Their files wait in a nameless temporary one, which no kill leaves."""

    def __init__(self, settings: Settings, judges: Judges, batch: Batch) -> None:
        self._job = partial(_advance, settings=settings, judges=judges)
        self._batch = batch
        with write_errors(_SPOOL):
            self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._searches: dict[Path, Search] = {}
        self._offsets: dict[Path, list[int | None]] = {}
        self.failures: dict[Path, Failure] = {}

    def __len__(self) -> int:
        return len(self._searches)

    def close(self) -> None:
        with suppress(OSError):  # A failed write, which has been told of, is tried again here.
            self._spool.close()

    def probe(self, roles: Mapping[Path, str]) -> None:
        """Add files, and encode each once, at its predicted quality for the default target."""
        self._round([_Turn(file, role, None) for file, role in roles.items()], 1.0)

    def share(self, budget: int, hashes: Mapping[Path, str]) -> Iterator[tuple[Path, Compressed]]:
        """Refuses a budget that even the smallest files pass. `hashes` are the sources'."""
        self._searches = dict(sorted(self._searches.items()))  # Not in the order of their coming.
        for done in range(_ROUNDS + 1):
            searches = list(self._searches.values())
            limit, found = common_load(searches, budget), shares(searches, budget)
            if not searches:
                return
            if found and (done == _ROUNDS or (done and found[0] <= _NEAR_ENOUGH * limit)):
                break
            if done >= _ROUNDS - 1 and not found:
                limit = math.exp(_LEVELS[1])
            open_searches = ((f, s) for f, s in self._searches.items() if s.has_next(limit))
            self._round([_Turn(file, search.role, search) for file, search in open_searches], limit)
        if not (found := shares(searches := list(self._searches.values()), budget)):
            least = sum(search.nearest(math.inf).size for search in searches)
            raise OptionError(
                f"the budget is {budget:,} bytes, but the smallest files need {least:,}; "
                "raise it, or allow more formats"
            )
        for (file, search), trial in zip(self._searches.items(), found[1], strict=True):
            offset = self._offsets[file][search.trials.index(trial)]
            self._spool.seek(offset or 0)
            data = (
                _unchanged(file, hashes[file]) if offset is None else self._spool.read(trial.size)
            )
            if data:
                yield file, Compressed.of(search, trial, data, has_target=False)
            else:
                self.failures[file] = Failure.of(file, "it changed during the run; run again")

    def _round(self, turns: list[_Turn], limit: float) -> None:
        job: Callable[[_Turn], tuple[Search, list[bytes | None]]] = partial(self._job, limit=limit)
        with closing(self._batch.stream(job, turns, slow=True)) as outcomes:
            for done, (index, outcome) in enumerate(outcomes, 1):
                file = turns[index].file
                if isinstance(outcome, Failure):
                    self.failures[file] = outcome
                    self._searches.pop(file, None)
                else:
                    self._searches[file] = outcome[0]
                    self._offsets.setdefault(file, []).extend(map(self._spooled, outcome[1]))
                if self._batch.progress:
                    self._batch.progress(done, len(turns), None)

    def _spooled(self, data: bytes | None) -> int | None:
        if data is None:
            return None
        with write_errors(_SPOOL):
            offset = self._spool.tell()
            self._spool.write(data)
            self._spool.flush()
        return offset


def _unchanged(file: Path, sha256: str) -> bytes | None:
    with suppress(OSError):
        data = file.read_bytes()
        return data if hashlib.sha256(data).hexdigest() == sha256 else None
    return None


def _advance(
    turn: _Turn, *, limit: float, settings: Settings, judges: Judges
) -> tuple[Search, list[bytes | None]]:
    """The search after its turn, and each new trial's file, but for the source's own."""
    subject = subject_of(turn.file, turn.role, settings)
    search = turn.search or Search.of(subject, judges.of(subject), settings)
    attempts = islice(
        search.advance(subject, limit), None if turn.search else 1 + bool(subject.source)
    )
    files = [None if trial.kept else data for trial, data in attempts]
    if not search.trials:
        raise ImageError(out_of_reach(search))
    return search, files
