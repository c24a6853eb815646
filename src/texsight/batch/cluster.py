"""A Dask cluster as a pool. Its workers must see the same files at the same paths."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import texsight
from texsight.batch.tasks import Pool, on_one_thread
from texsight.errors import ClusterError

CONNECT_S = 5
WORKERLESS_S = 30
"""How long a cluster may be without workers, while they start or are replaced."""
_RECOUNT_S = 1


@contextmanager
def cluster(address: str, at_most: int | None, sample: Path) -> Iterator[Pool]:
    """`at_most` bounds the tasks that are out at once. Workers must see `sample` if we do."""
    try:
        import distributed
    except ImportError:
        raise ClusterError("a scheduler needs Dask; install texsight's extra `cluster`") from None
    client_of: Any = distributed.Client
    with _quiet():
        try:
            client = client_of(address, timeout=CONNECT_S, set_as_default=False)
        except (OSError, RuntimeError, ValueError) as error:
            raise ClusterError(
                f"cannot reach a Dask scheduler at {address}; "
                "check that it is running, and that the address is like tcp://HOST:8786"
            ) from error
        try:
            census = _Census(client, address, sample)
            submit = partial(client.get_executor(pure=False).submit, on_one_thread)
            yield Pool(submit, partial(census.room, at_most), (distributed.KilledWorker,))
        except Exception as error:
            if client.status == "running":
                raise
            raise ClusterError(f"lost the Dask scheduler at {address}; start it again") from error
        finally:
            client.close()


class _Census:
    """Follows the workers as they come and go, and refuses one that could not do the job."""

    def __init__(self, client: Any, address: str, sample: Path) -> None:
        self._client, self._address = client, address
        self._sample = str(sample.absolute()) if os.path.exists(sample) else None  # noqa: PTH110
        self._threads: dict[str, int] = {}
        self._counted = self._staffed = time.monotonic()

    def room(self, at_most: int | None) -> int:
        while not self._threads or time.monotonic() > self._counted + _RECOUNT_S:
            self._count()
        return at_most or 2 * sum(self._threads.values())

    def _count(self) -> None:
        threads = self._client.nthreads()
        if new := list(threads.keys() - self._threads.keys()):
            self._admit(new)
        self._threads, self._counted = threads, time.monotonic()
        if threads:
            self._staffed = self._counted
        elif self._counted > self._staffed + WORKERLESS_S:
            raise ClusterError(
                f"the Dask scheduler at {self._address} has had no workers for {WORKERLESS_S} s; "
                f"start some with `dask worker {self._address}`"
            )
        else:
            time.sleep(0.1)

    def _admit(self, workers: list[str]) -> None:
        def look(sample: str | None) -> tuple[str | None, bool]:  # Nested, to travel as code.
            try:
                from texsight import __version__
            except ImportError:
                return None, False
            return __version__, sample is None or Path(sample).exists()

        answers = self._client.run(look, self._sample, workers=workers, on_error="ignore")
        for worker, (version, sees) in answers.items():
            if version != texsight.__version__:
                raise ClusterError(
                    f"the Dask worker {worker} has {f'texsight {version}' if version else 'none'}, "
                    f"but needs texsight {texsight.__version__}; install it there"
                )
            if not sees:
                raise ClusterError(
                    f"the Dask worker {worker} cannot see {self._sample}; "
                    "mount the files at the same path on every machine"
                )


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask's client logs tracebacks for what is told here in one line."""
    log = logging.getLogger("distributed.client")
    log.addFilter(drop := lambda record: False)
    try:
        yield
    finally:
        log.removeFilter(drop)
