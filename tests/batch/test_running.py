import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import texsight as ts
from texsight.batch.outcomes import Failure, Partial
from texsight.batch.running import Batch
from texsight.errors import ImageError, OptionError


def numbered(count):
    return [Path(str(number)) for number in range(count)]


def run(job, items, workers=None, **options):
    batch, failures = Batch(workers), []
    return batch.gather(batch.stream(job, items, **options), len(items), failures), failures


@pytest.mark.parametrize(("count", "workers"), [(5, 1), (5, 3), (70, 2)])
def test_results_keep_their_order_and_failures_their_cause(count, workers):
    def job(path):
        if path.name == "1":
            raise ImageError("too small")
        return 6 // (int(path.name) - 3)

    results, (small, unexpected) = run(job, numbered(count), workers)
    assert small == Failure(Path("1"), "1: too small")
    assert unexpected.message.startswith("3: unexpected ZeroDivisionError")
    assert results == [6 // (n - 3) for n in range(count) if n not in (1, 3)]


def test_files_are_worked_on_at_once():
    meeting = threading.Barrier(3, timeout=30)
    assert sorted(run(lambda path: meeting.wait(), numbered(3), 3)[0]) == [0, 1, 2]


def test_a_slow_file_holds_back_no_other():
    others_came = threading.Event()
    outcomes = Batch(2).stream(lambda path: path.name != "0" or others_came.wait(30), numbered(20))
    assert sorted(next(outcomes)[0] for _ in range(19)) == list(range(1, 20))
    others_came.set()
    assert list(outcomes) == [(0, True)]


def test_no_more_is_started_than_the_reader_takes():
    started = []
    outcomes = Batch(2).stream(started.append, numbered(60))
    next(outcomes)
    outcomes.close()
    assert len(started) <= 4


def test_each_result_is_passed_on_as_soon_as_it_is_next():
    told, shared = [], Failure(Path("r"), "r: bad")

    def outcomes():
        yield 1, Partial("b", [shared])
        assert told == []
        yield 0, "a"
        assert told == ["a", "b"]
        yield 2, shared

    failures = []
    assert Batch().gather(outcomes(), 3, failures, told.append) == ["a", "b"]
    assert failures == [shared]


def test_a_worker_that_dies_costs_only_its_own_file():
    def job(path):
        return os._exit(1) if path.name == "2" else int(path.name)

    results, (failure,) = run(job, numbered(12), 2, slow=True)
    assert failure.message.startswith("2: its worker crashed")
    assert results == [n for n in range(12) if n != 2]


def test_waiting_processes_follow_the_caller_to_another_folder(textures, monkeypatch):
    run(str, numbered(2), 2, slow=True)
    monkeypatch.chdir(textures)
    shapes, _ = run(lambda path: ts.read_image(path).shape, ["a.png", "b.png"], 2, slow=True)
    assert shapes == [(200, 256, 3)] * 2


def test_no_files_and_no_workers():
    assert run(str, []) == ([], [])
    with pytest.raises(OptionError, match="workers is 0"):
        Batch(0)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_workers_end_with_a_killed_caller():
    program = """
import os, time
from texsight.batch.running import Batch
for _ in Batch(2).stream(time.sleep, [0, 600, 600], path_of=str, slow=True):
    os.kill(os.getpid(), 9)
"""
    # The pipe closes only when the workers, which share it, are gone.
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert ended.returncode == -9
