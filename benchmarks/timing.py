"""Time and memory, on one thread."""

import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits


def best_ms(
    job: Callable[[], object], repeats: int = 7, clock: Callable[[], float] = time.process_time
) -> float:
    """The least CPU time of several runs on one thread, after one to warm up."""
    cv2.setNumThreads(1)
    times = []
    with threadpool_limits(1):
        for _ in range(repeats + 1):
            start = clock()
            job()
            times.append(clock() - start)
    return 1000 * min(times[1:])


def process_s(*arguments: object, repeats: int = 5) -> float:
    """The shortest wall time of a whole Python process."""
    command = [sys.executable, *map(str, arguments)]
    job = partial(subprocess.run, command, check=True, capture_output=True)
    return best_ms(job, repeats, time.perf_counter) / 1000


def kilobytes(name: str, *, reset: bool = False) -> int:
    """A figure of this process's memory, on Linux. `reset` forgets the peak so far."""
    if reset:
        Path("/proc/self/clear_refs").write_text("5")
    return int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def extra_mb(set_up: str, statement: str) -> float:
    """How far a statement raises a fresh process's peak resident memory. Linux only."""
    program = f"""
import re, pathlib
def kilobytes(name):
    return int(re.search(name + r":\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
{set_up}
pathlib.Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
before = kilobytes("VmRSS")
{statement}
print(kilobytes("VmHWM") - before)
"""
    return int(subprocess.check_output([sys.executable, "-c", program])) / 1024


@dataclass(frozen=True)
class Race:
    """One job, timed in texsight and in a peer."""

    job: str
    ours_ms: float
    peer: str
    theirs_ms: float
