"""A real Dask scheduler and its workers, as processes on this machine's loopback."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory
from types import SimpleNamespace

_LOCAL = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@contextmanager
def dask_cluster(workers):
    """Its `address`, its `scheduler` and `workers` as processes, and `add_worker`."""
    from distributed import Client

    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())  # Not the caller's working folder.

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *_LOCAL]
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        def add_worker():
            options = "--nthreads", "1", "--no-nanny", "--local-directory", folder
            cluster.workers.append(start("worker", cluster.address, *options))

        scheduler = start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        address = _address_in(f"{folder}/scheduler.json")
        cluster = SimpleNamespace(
            address=address, scheduler=scheduler, workers=[], add_worker=add_worker
        )
        for _ in range(workers):
            add_worker()
        if workers:
            with Client(address, set_as_default=False) as client:
                client.wait_for_workers(workers, timeout=60)
        yield cluster


def _address_in(path):
    for _ in range(1200):
        try:
            with open(path) as file:  # noqa: PTH123
                return json.load(file)["address"]
        except (FileNotFoundError, ValueError):
            time.sleep(0.05)
    raise TimeoutError("the scheduler did not start")
