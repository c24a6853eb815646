"""The compression of one BTF file."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from texsight.batch.outcomes import Progress, Record
from texsight.btf.compressing import compress
from texsight.btf.files import check_suffix, read
from texsight.imaging.outputs import check_output, write_whole
from texsight.jobs.btf.info import stored_bytes
from texsight.report.pages import check_report


def compress_file(
    path: Path,
    output: Path,
    *,
    options: Mapping[str, Any],
    report: Path | None,
    force: bool,
    progress: Progress,
) -> Record:
    check_suffix(output, ".btf")
    check_output(output, force=force, inputs=[path])
    if report is not None:
        check_report(report, force=force, inputs=[path])
    source = read(path)
    made = compress(source, progress=progress, **options)
    made.save(output)
    record = {
        "file": str(path),
        "output": str(output),
        "source_bytes": stored_bytes(path),
        "raw_bytes": 3 * source.pair_count * math.prod(source.size) * source.dtype().itemsize,
        "views": len(made.btf.view_set),
        "lights": len(made.btf.light_set),
    }
    names = "bytes rank searched_rank metric target score check_score reached"
    record |= {name: getattr(made, name) for name in names.split()}
    if report is not None:
        from texsight.report.btf_compression import page_of  # Matplotlib is slow to load.

        write_whole(report, page_of(path.resolve().name, record, made))
    return record
