"""`compress` on more cores, on a cluster, on large images and on very many files. Linux only.

python benchmarks/scaling.py DATA
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tables import machine, publish

import texsight as ts

sys.path.append(str(Path(__file__).parent.parent / "tests" / "helpers"))
from loopback import dask_cluster

MANY = 100_000
# A child's getrusage would report the peak of this process, which it inherits.
PROGRAM = """
import atexit, pathlib, sys
from texsight.cli.app import main
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text(), file=sys.stderr))
main()
"""


def command(*arguments: object) -> tuple[float, float]:
    """The whole command's wall seconds, and the peak megabytes of the calling process."""
    line = [sys.executable, "-c", PROGRAM, "compress", "--csv", *map(str, arguments)]
    start = time.perf_counter()
    ended = subprocess.run(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return time.perf_counter() - start, int(re.search(rb"VmHWM:\s*(\d+)", ended.stderr)[1]) / 1024


def tree(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def cores(data: Path, scratch: Path) -> None:
    sources = data / "textures" / "materials", data / "photos"
    rows, first = [], None
    with dask_cluster(2) as cluster:
        ways = {
            "One core": ("--workers", 1),
            "Two cores": ("--workers", 2),
            "Two Dask workers": ("--scheduler", cluster.address),
        }
        for name, options in ways.items():
            seconds, _ = command(*sources, "-o", scratch / name, *options)
            first = first or (seconds, tree(scratch / name))
            same = "Yes" if tree(scratch / name) == first[1] else "No"
            rows.append([name, f"{seconds:.1f}", f"{first[0] / seconds:.2f}", same])
    header = [f"{len(first[1]) - 1} files", "Seconds", "Speed", "The same bytes"]
    publish("cores", header, rows, f"On {machine()}.")


def sizes(scratch: Path) -> None:
    rows = []
    ts.write_image(tiny := scratch / "tiny.png", ts.samples.photograph("gravel")[:16, :16])
    for number in range(MANY):
        (folder := scratch / "many" / str(number // 1000)).mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.png").write_bytes(tiny.read_bytes())
    many = scratch / "many", "-o", scratch / "all", "--format", "png"
    rows.append([f"{MANY:,} files of 16 px, as PNG", *command(*many)])
    rows.append(["The same again, all skipped", *command(*many)])
    with dask_cluster(2) as cluster:
        some = (scratch / "many" / str(number) for number in range(5))
        on_dask = "-o", scratch / "some", "--format", "png", "--scheduler", cluster.address
        rows.append(["5,000 of them on Dask", *command(*some, *on_dask)])
    cells = ([name, f"{seconds:.1f}", f"{megabytes:.0f} MB"] for name, seconds, megabytes in rows)
    publish("compress-sizes", ["Whole command", "Seconds", "Memory of the caller"], cells)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        cores(Path(sys.argv[1]), Path(folder))
        sizes(Path(folder))
