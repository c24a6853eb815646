"""The one way to map a job over files: on this machine's cores, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypedDict, TypeVar

from texsight.batch import local
from texsight.batch.cluster import cluster
from texsight.batch.outcomes import Failure, OnRecord, Partial, Progress, Record, Result, Survey
from texsight.batch.tasks import Pool, Task
from texsight.options import check_whole

Item = TypeVar("Item")
Outcomes = Generator[tuple[int, Result | Failure], None, None]
"""Each item's place in the list and what became of it, in the order in which they finish."""

# A process takes as long to start as some fifteen textures take to analyze.
_FILES_FOR_PROCESSES = 64
_WATCH_S = 0.5


class Running(TypedDict, total=False):
    """The options that every function over many files takes."""

    workers: int | None
    """Files to work on at once; by default, one for each core here or each thread of a cluster."""
    scheduler: str | None
    """The address of a Dask scheduler, whose workers then do the work."""
    progress: Progress | None
    """Called after each file with (done, total, its failure or None)."""
    on_record: OnRecord | None
    """Called with each record while the run goes on, in the order of the files."""


def _leading_path(item: Any) -> Path:
    return _leading_path(item[0]) if isinstance(item, tuple) else Path(item)


@dataclass(frozen=True)
class Batch:
    """Where a job runs, and who is told how it goes: `Running`, with its defaults."""

    workers: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None
    on_record: OnRecord | None = None

    def __post_init__(self) -> None:
        if self.workers is not None:
            check_whole("workers", self.workers, 1)

    def survey(
        self,
        job: Callable[[Item], list[Record]],
        items: Sequence[Item],
        failures: list[Failure],
        *,
        slow: bool = False,
    ) -> Survey:
        """`map`, for a job that gives records."""
        found = self.map(job, items, failures, each=self.tell, slow=slow)
        return Survey([record for own in found for record in own], failures)

    def tell(self, records: list[Record]) -> None:
        if self.on_record:
            for record in records:
                self.on_record(record)

    def map(
        self,
        job: Callable[[Item], Result | Partial[Result]],
        items: Sequence[Item],
        failures: list[Failure],
        *,
        each: Callable[[Result], None] | None = None,
        path_of: Callable[[Any], Path] = _leading_path,
        slow: bool = False,
    ) -> list[Result]:
        """`stream`, then `gather`."""
        outcomes = self.stream(job, items, path_of=path_of, slow=slow)
        return self.gather(outcomes, len(items), failures, each)

    def stream(
        self,
        job: Callable[[Item], Result],
        items: Sequence[Item],
        *,
        path_of: Callable[[Any], Path] = _leading_path,
        slow: bool = False,
    ) -> Outcomes[Result]:
        """Outcomes as they come. An item that fails does not stop the others.

        Only a few items for each worker are out at a time. `path_of` gives the file that an item's
        failure is told of, unless the item is that path or starts with it. A `slow` job takes
        seconds a file, so that processes repay their start even on a short list.
        """
        folder = Path.cwd()
        tasks = (Task(n, job, item, path_of(item), folder) for n, item in enumerate(items))
        count = min(self.workers or local.core_count(), len(items))
        opened: AbstractContextManager[Pool]
        if self.scheduler is not None and items:
            opened = cluster(self.scheduler, self.workers, path_of(items[0]))
        elif count <= 1:
            yield from ((task.index, task.outcome()) for task in tasks)
            return
        elif slow or len(items) >= _FILES_FOR_PROCESSES:
            opened = local.processes(count)
        else:
            opened = local.threads(count)
        with opened as pool:
            yield from _through(pool, tasks)

    def gather(
        self,
        outcomes: Outcomes[Result | Partial[Result]],
        total: int,
        failures: list[Failure],
        each: Callable[[Result], None] | None = None,
    ) -> list[Result]:
        """The results in the order of their items. `each` gets one as soon as it is next in turn.

        Each new failure joins `failures`, and `progress` is told of all.
        """
        progress = self.progress or (lambda done, total, failure: None)
        for failure in failures:
            progress(0, total, failure)
        results, told = list[Result](), set(failures)
        early: dict[int, Partial[Result]] = {}
        with closing(outcomes):
            for done, (index, outcome) in enumerate(outcomes, 1):
                early[index] = Partial.of(outcome)
                known = len(failures)
                while (turn := early.pop(done - len(early), None)) is not None:
                    for failure in turn.failures:
                        if failure not in told:
                            told.add(failure)
                            failures.append(failure)
                    if turn.result is not None:
                        results.append(turn.result)
                        if each:
                            each(turn.result)
                for failure in failures[known:]:
                    progress(done, total, failure)
                if len(failures) == known:
                    progress(done, total, None)
        return results


def _through(pool: Pool, tasks: Iterator[Task[Result]]) -> Outcomes[Result]:
    """When a worker dies, the tasks that it may have had are tried one by one to find the cause."""
    out: dict[Future[Result | Failure], Task[Result]] = {}
    suspects: deque[Task[Result]] = deque()
    alone = None
    while True:
        room = pool.room()
        if suspects and not out:
            alone = suspects.popleft()
            out[pool.submit(alone)] = alone
        elif not suspects and all(task is not alone for task in out.values()):
            out |= {pool.submit(task): task for task in islice(tasks, max(0, room - len(out)))}
        if not out:
            return
        for future in wait(out, _WATCH_S, FIRST_COMPLETED).done:
            task = out.pop(future)
            if not isinstance(future.exception(), pool.crashes):
                yield task.index, future.result()
            elif task is alone:
                yield task.index, Failure.of(task.path, "its worker crashed or ran out of memory")
            else:
                suspects.append(task)
