"""The smallest `.btf` file that renders the same."""

import builtins
import io
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from texsight.batch.outcomes import Progress
from texsight.btf.factorising import factorised, full_rank
from texsight.btf.factors import Factors
from texsight.btf.files import BtfSource, as_btf, check_suffix
from texsight.btf.names import MAX_RANK
from texsight.btf.probes import Probe, probes_of
from texsight.btf.ranking import Mark, Trials
from texsight.btf.ubo2014 import file_bytes, write_factors
from texsight.coding import DEFAULT_METRIC, DEFAULT_TARGET
from texsight.coding.calibration import judges_for
from texsight.coding.settings import checked_settings
from texsight.errors import OptionError
from texsight.imaging.arrays import to_unsigned
from texsight.imaging.displays import EVERYDAY_DISPLAY, Display
from texsight.imaging.drawing import Picture
from texsight.imaging.outputs import FilePath, writing_whole
from texsight.imaging.results import Pictured
from texsight.options import check_whole

_FIRST_RANK = 384
_HEADROOM = 1.25  # The last components of a factorisation are its least accurate.
_MAX_VALUES = 2**28  # Of either factor.
_SHARES = 0.75, 0.5, 0.3


@dataclass(frozen=True, kw_only=True, eq=False)
class CompressedBtf(Pictured):
    """What `compress` made, and how its renders compare with the source's. `save` writes it."""

    btf: Factors
    """It renders as the saved file will."""
    rank: int
    bytes: int
    """The size of its file."""
    score: float
    """The worst among the renders that the search used."""
    check_score: float
    """The worst among renders from views and under lights that it did not use."""
    searched_rank: int
    """Less than `rank` if the check failed there, and so raised it."""
    reached: bool
    """Whether all those renders reach the target."""
    target: float
    metric: str
    higher_is_better: bool
    settings: Mapping[str, object]
    version: int = 1
    _trials: Trials = field(repr=False)
    _probes: tuple[list[Probe], list[Probe]] = field(repr=False)

    @property
    def data(self) -> builtins.bytes:
        """The content of a UBO2014 `.btf` file."""
        file = io.BytesIO()
        write_factors(file, self.btf)
        return file.getvalue()

    def save(self, path: FilePath) -> None:
        """Write or replace a `.btf` file."""
        check_suffix(path, ".btf")
        with writing_whole(path) as file:
            write_factors(file, self.btf)

    def curve(self) -> list[dict[str, float]]:
        """The rank, bytes, score and check_score at some ranks around its own."""
        top = self._trials.factors.rank
        ranks = {int(np.clip(self.rank * times, 1, top)) for times in (0.1, 0.25, 0.5, 1, 1.5, 2)}
        return [
            {"rank": rank, "bytes": file_bytes(self._trials.factors.truncated(rank))}
            | {
                name: self._trials.worst(rank, probes).score
                for name, probes in zip(("score", "check_score"), self._probes, strict=True)
            }
            for rank in sorted(ranks)
        ]

    def marks(self) -> tuple[list[Mark], list[Mark]]:
        """Each render of the search, and of the check, with the worst first."""
        search, check = (
            sorted((self._trials.mark(self.rank, each) for each in probes), key=lambda m: -m.load)
            for probes in self._probes
        )
        return search, check

    def picture(self) -> Picture:
        """The worst render of the check: the source's, and its own."""
        probe = self.marks()[1][0].probe
        return np.hstack(
            [to_unsigned(e, np.uint8) for e in (probe.original, probe.render(self.btf))]
        )


def compress(
    btf: BtfSource,
    *,
    target: str | float = DEFAULT_TARGET,
    metric: str = DEFAULT_METRIC,
    options: Mapping[str, Any] | None = None,
    display: str | Display = EVERYDAY_DISPLAY,
    thin: bool = False,
    rank: int | None = None,
    max_rank: int = MAX_RANK,
    progress: Progress | None = None,
) -> CompressedBtf:
    """A truncated factorisation of the least rank at which cubes and planes render the same.

    Parameters
    ----------
    btf
        A BTF or its path.
    target, metric, options, display
        As for `texsight.compress`. Any metric may judge, such as ``"car"``.
    thin
        Also try keeping 75%, 50% and 30% of the views and lights.
    rank
        Use this one, and only score it.
    max_rank
        If that is not enough, the result has it, and is not `reached`.
    progress
        Called with (done, total, None) as images are read.
    """
    settings = checked_settings(
        "auto", target=target, metric=metric, options=options, display=display
    )
    check_whole("max_rank", max_rank, 1, 4 * MAX_RANK)
    source = as_btf(btf)
    source.check_whole()
    most = min(full_rank(source), _MAX_VALUES // max(math.prod(source.size), 3 * source.pair_count))
    if rank is not None:
        check_whole("rank", rank, 1, most)
    judge = judges_for(settings).colour
    if not judge.limit:
        raise OptionError(f"target is {target!r}, but a factorisation always loses something")
    search, check = probes = probes_of(source)

    def trials_up_to(wanted: int) -> Trials:
        size = int(min(max(wanted * _HEADROOM, wanted + 16), most))
        return Trials(factorised(source, size, _counter(progress, 2 * source.pair_count)), judge)

    if rank is not None:
        trials, searched = trials_up_to(max(rank, _FIRST_RANK // 2)), rank
    else:
        trials, searched, rank = _ranked(trials_up_to, probes, int(min(max_rank, most)))
        for thinner, limit in _thinner(trials, rank) if thin else ():
            found = _ranks(thinner, probes, limit)
            if found and _bytes(thinner, found[1]) < _bytes(trials, rank):
                trials, (searched, rank) = thinner, found
    chosen = trials.factors.truncated(rank)
    return CompressedBtf(
        btf=chosen,
        rank=rank,
        bytes=file_bytes(chosen),
        score=trials.worst(rank, search).score,
        check_score=trials.worst(rank, check).score,
        searched_rank=searched,
        reached=trials.worst(rank, search + check).load <= judge.limit,
        target=judge.target,
        metric=metric,
        higher_is_better=judge.higher_is_better,
        settings={"target": target, "display": settings.display, "thin": thin, **settings.options},
        _trials=trials,
        _probes=probes,
    )


def _ranked(
    trials_up_to: Callable[[int], Trials], probes: tuple[list[Probe], list[Probe]], most: int
) -> tuple[Trials, int, int]:
    """Factorise, and again with more components if those are too few."""
    wanted = min(_FIRST_RANK, most)
    while True:
        trials = trials_up_to(wanted)
        if found := _ranks(trials, probes, wanted):
            return trials, *found
        if wanted == most:
            return trials, most, most
        wanted = min(max(trials.likely_rank([*probes[0], *probes[1]]), 3 * wanted // 2), most)
        del trials


def _ranks(
    trials: Trials, probes: tuple[list[Probe], list[Probe]], most: int
) -> tuple[int, int] | None:
    """The rank that the search finds, and the one that passes the check as well."""
    searched = trials.least_rank(probes[0], 1, most)
    final = searched and trials.least_rank([*probes[1], *probes[0]], searched, most)
    return (searched, final) if searched and final else None


def _thinner(trials: Trials, rank: int) -> Iterator[tuple[Trials, int]]:
    """With fewer directions, and the highest rank at which that could be the smaller file."""
    whole = trials.factors
    for share in _SHARES:
        fewer = Trials(
            whole.subset(whole.view_set.thinned(share), whole.light_set.thinned(share)),
            trials.judge,
        )
        yield fewer, min(_bytes(trials, rank) * rank // _bytes(fewer, rank), whole.rank)


def _bytes(trials: Trials, rank: int) -> int:
    return file_bytes(trials.factors.truncated(rank))


def _counter(progress: Progress | None, total: int) -> Callable[[int], None]:
    done = 0

    def add(count: int) -> None:
        nonlocal done
        done += count
        if progress:
            progress(done, total, None)

    return add
