"""One file's share of a job, and the pools that can carry it out."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic

import cv2

from texsight.batch.outcomes import Failure, Result
from texsight.errors import TexsightError, interruptible
from texsight.imaging.places import working_in


@dataclass(frozen=True)
class Task(Generic[Result]):
    """A job with its item."""

    index: int
    job: Callable[[Any], Result]
    item: Any
    path: Path
    """The file that a failure is told of."""
    folder: Path
    """The caller's working folder."""

    def outcome(self) -> Result | Failure:
        """The job's result, or what went wrong."""
        try:
            with working_in(self.folder), interruptible():
                return self.job(self.item)
        except TexsightError as error:
            cause = str(error)
        except MemoryError:
            cause = "there is not enough memory; use fewer workers"
        except Exception as error:  # A fault of ours in one file must not lose the rest of a run.
            cause = f"unexpected {type(error).__name__} ({' '.join(str(error).split())})"
        return Failure.of(self.path, cause)


def on_one_thread(task: Task[Result]) -> Result | Failure:
    """A task's outcome in a worker process. The other cores have workers of their own."""
    cv2.setNumThreads(1)
    return task.outcome()


@dataclass(frozen=True)
class Pool:
    """Threads, processes or a cluster."""

    submit: Callable[[Task[Any]], Future[Any]]
    room: Callable[[], int]
    """How many tasks may be out at once. It is asked often, and raises if the pool is lost."""
    crashes: tuple[type[Exception], ...] = ()
    """What a future raises if its worker died."""
