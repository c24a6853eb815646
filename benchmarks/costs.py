"""The time and the memory of every public function and verb.

python benchmarks/costs.py [--only PATTERN] [--folder FOLDER]
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from tables import machine, publish
from timing import best_ms, kilobytes
from workloads import BOTH, CALLS, COMMANDS, Inputs

import texsight as ts

_QUICK_S = 1.0  # A job under this is timed several times.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)
Cell = tuple[float, float] | None
"""Seconds and MB, or None for a refusal."""


def needs(job: str, folder: Path, side_px: int, count: int) -> dict[str, object]:
    inputs = Inputs(folder / f"{side_px}x{count}", side_px, count)
    shutil.rmtree(inputs.out, ignore_errors=True)
    inputs.out.mkdir(parents=True)
    return {name: getattr(inputs, name) for name in re.findall(r"{(\w+)}", job)}


def call_costs(job: str, folder: Path) -> list[Cell]:
    """In a process of its own, the smallest first, so that nothing freed is counted as free."""
    code, cells = compile("ts." + re.sub("[{}]", "", job), job, "eval"), []
    for number, shape in enumerate(CALLS[job]):
        names = {"ts": ts} | needs(job, folder, *shape)
        try:
            if not number:
                eval(code, names)
            before, start = kilobytes("VmRSS", reset=True), time.process_time()
            eval(code, names)
            seconds, peak = time.process_time() - start, kilobytes("VmHWM")
            if seconds < _QUICK_S:
                seconds = best_ms(lambda: eval(code, names), 2) / 1000  # noqa: B023
            cells.append((seconds, max(peak - before, 0) / 1024))
        except ts.TexsightError:
            cells.append(None)
    return cells


def command_costs(job: str, folder: Path) -> list[Cell]:
    cells = []
    for number, shape in enumerate(COMMANDS[job]):
        for _ in range(1 if number else 2):  # The first run may compile.
            words = [word.format(**needs(job, folder, *shape)) for word in job.split()]
            cell = _run([sys.executable, "-m", "texsight", *words])
            if cell and cell[0] > 10:
                break
        cells.append(cell)
    return cells


def _run(command: list[str]) -> Cell:
    """On one core, so that the command starts no workers."""
    core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    # Linux hands a large caller's peak memory on to its child, so a small one stands between.
    measure = (
        "import os, subprocess, sys\n"
        "_, status, used = os.wait4(subprocess.Popen(sys.argv[1:], stdout=sys.stderr).pid, 0)\n"
        "print(os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    done = subprocess.run([*core, sys.executable, "-c", measure, *command], capture_output=True)
    status, seconds, peak = map(float, done.stdout.split())
    if status not in (0, 3):
        print(done.stderr.decode()[-300:], file=sys.stderr)
    return (seconds, peak / 1024) if status in (0, 3) else None


def _text(cell: Cell) -> str:
    if cell is None:
        return "refused"
    seconds, megabytes = cell
    shown = f"{1000 * seconds:.{seconds < 0.01:d}f} ms" if seconds < 0.9995 else f"{seconds:.1f} s"
    return f"{shown}, {megabytes:.0f} MB"


def rows(only: str, folder: Path) -> Iterator[list[str]]:
    for jobs, costs, prefix in (CALLS, call_costs, "ts."), (COMMANDS, command_costs, "texsight "):
        for job, shapes in jobs.items():
            title = prefix + re.sub(r"{out}/|[{}]", "", job)
            if re.search(only, title):
                with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                    cells = dict(
                        zip(shapes, fresh.submit(costs, job, folder).result(), strict=True)
                    )
                row = [
                    f"`{title}`",
                    *(_text(cells[each]) if each in cells else "" for each in BOTH),
                ]
                print(" | ".join(row), file=sys.stderr, flush=True)
                yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="Print the rows that match, and publish none.")
    parser.add_argument("--folder", type=Path, help="Keep the inputs here for a next run.")
    options = parser.parse_args()
    os.environ.update(_ONE_THREAD)
    with tempfile.TemporaryDirectory() as scratch:
        found = list(rows(options.only, options.folder or Path(scratch)))
    if not options.only:
        header = ["Job", *(f"{side} px" if n == 1 else f"{n:,} files" for side, n in BOTH)]
        publish("costs", header, found, f"{machine()}.")


if __name__ == "__main__":
    main()
