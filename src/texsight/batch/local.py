"""This machine's cores as a pool."""

import os
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import cache
from signal import SIG_IGN, SIGINT, signal
from threading import Thread
from typing import Any

import loky

from texsight.batch.tasks import Pool, Task, on_one_thread
from texsight.imaging.outputs import abandon

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_TIDYING_S = 0.1


def core_count() -> int:
    """The cores that this process may use, within a container's limits."""
    return int(loky.cpu_count())


@contextmanager
def threads(count: int) -> Iterator[Pool]:
    """Threads start at once, but share the interpreter and cannot be stopped within a file."""
    executor = ThreadPoolExecutor(count)
    try:
        yield Pool(lambda task: executor.submit(task.outcome), lambda: 2 * count)
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def processes(count: int) -> Iterator[Pool]:
    """Processes are replaced if one dies, and wait a few seconds for a next run."""

    def executor() -> Any:
        return loky.get_reusable_executor(
            count, initializer=_follow, initargs=(os.getpid(), _stop()), env=_ONE_THREAD
        )

    def submit(task: Task[Any]) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future = executor().submit(on_one_thread, task)
        except BrokenProcessPool as error:
            future.set_exception(error)
        return future

    try:
        yield Pool(submit, lambda: 2 * count, (BrokenProcessPool,))
    except BaseException:
        pool = executor()
        _stop().set()
        _stop.cache_clear()
        time.sleep(_TIDYING_S)
        pool.shutdown(kill_workers=True)
        raise


@cache
def _stop() -> Any:
    """The event by which this process's workers are told to end."""
    return loky.backend.get_context().Event()


def _follow(caller: int, stop: Any) -> None:
    """Have a worker end with its caller, however that ends."""

    def watch() -> None:
        while os.getppid() == caller and not stop.wait(0.25):
            pass
        abandon(1)

    signal(SIGINT, SIG_IGN)  # The caller gets Ctrl-C too, and ends its workers.
    if os.name == "posix":
        Thread(target=watch, daemon=True).start()
