"""Read the data's tables, and put the results' in their places in the docs."""

import csv
import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import cpuinfo

DOCS = Path(__file__).parent.parent / "docs"


def publish(
    name: str, header: Sequence[str], rows: Iterable[Sequence[str]], note: str = ""
) -> None:
    """Replace what stands between ``<!-- name -->`` and ``<!-- /name -->``."""
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    text = "\n".join(lines) + (f"\n\n{note}" if note else "")
    print(text, end="\n\n", flush=True)
    place = re.compile(f"(?<=<!-- {name} -->\n).*(?=<!-- /{name} -->)", re.S)
    [page] = (page for page in DOCS.glob("*.md") if place.search(page.read_text("utf-8")))
    page.write_text(place.sub(lambda _: f"{text}\n", page.read_text("utf-8")), "utf-8")


def machine() -> str:
    """The hardware and the Python that the times belong to."""
    found = cpuinfo.get_cpu_info()
    vectors = {"avx512f": " with AVX-512", "avx2": " with AVX2"}
    processor = found["brand_raw"] + next((vectors[v] for v in vectors if v in found["flags"]), "")
    return f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}"


def read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def warn_if_stale(shipped: object, fitted: object) -> None:
    if shipped != fitted:
        print(f"The source has {shipped}, but these data give {fitted}.\n")
