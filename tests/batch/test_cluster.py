"""Against a real scheduler and real workers."""

import os
import socket
import time
from pathlib import Path

import pytest
from loopback import dask_cluster

import texsight as ts
from texsight.batch import cluster as module
from texsight.batch.running import Batch

ITEMS = [Path(str(number)) for number in range(40)]


def test_a_killed_worker_loses_nothing_and_a_killed_scheduler_is_told(monkeypatch):
    def job(path):
        time.sleep(0.03)
        return os.getpid()

    with dask_cluster(2) as cluster:
        victim, survivor = cluster.workers
        seen = []
        for index, worker in Batch(scheduler=cluster.address).stream(job, ITEMS):
            seen.append((index, worker))
            if worker == victim.pid and len(seen) > 8:
                victim.kill()
        assert victim.wait(30)
        assert sorted(index for index, _ in seen) == list(range(40))
        assert {worker for _, worker in seen} == {victim.pid, survivor.pid}

        monkeypatch.setattr(module, "CONNECT_S", 1)
        outcomes = Batch(scheduler=cluster.address).stream(job, ITEMS)
        next(outcomes)
        cluster.scheduler.kill()
        with pytest.raises(ts.ClusterError, match="lost the Dask scheduler"):
            list(outcomes)


def test_relative_paths_start_at_the_callers_folder(cluster, textures, monkeypatch):
    monkeypatch.chdir(textures.parent)
    there = ts.analyze_files(["textures", "gone.png"], scheduler=cluster.address)
    assert there == ts.analyze_files(["textures", "gone.png"])
    assert there.records[0]["file"] == "textures/a.png"
    ts.compare_files("textures", "textures", "psnr", map="maps", scheduler=cluster.address)
    assert len(list(Path("maps").iterdir())) == 3


def test_workers_with_another_version_are_refused(cluster, monkeypatch):
    monkeypatch.setattr(ts, "__version__", "0.0.0")
    with pytest.raises(ts.ClusterError, match=r"needs texsight 0\.0\.0"):
        list(Batch(scheduler=cluster.address).stream(str, ITEMS))


def test_a_scheduler_without_workers_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(module, "WORKERLESS_S", 0.3)
    with dask_cluster(0) as cluster, pytest.raises(ts.ClusterError, match="no workers"):
        list(Batch(scheduler=cluster.address).stream(str, ITEMS))


@pytest.mark.parametrize("form", ["tcp://127.0.0.1:{}", "tpc://127.0.0.1:{}", "127.0.0.1:x{}"])
def test_an_unreachable_scheduler_is_named(form, monkeypatch):
    monkeypatch.setattr(module, "CONNECT_S", 0.3)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = form.format(unheard.getsockname()[1])
        with pytest.raises(ts.ClusterError, match=f"cannot reach a Dask scheduler at {address}"):
            list(Batch(scheduler=address).stream(str, ITEMS))
