"""From a reference and a test, each a file or a folder, to pairs of files."""

import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from texsight.batch.inputs import caseless, find_images, outside
from texsight.batch.outcomes import Failure
from texsight.errors import OptionError


class Pair(NamedTuple):
    reference: Path
    test: Path


def find_pairs(reference: Path, test: Path) -> tuple[list[Pair], list[Failure]]:
    """One reference goes with every test. In two folders, files go together by place and name.

    A test's suffix may replace its reference's, or follow it as in a.png.webp. A file without a
    partner is a failure.
    """
    tests, failures = find_images([test])
    if not os.path.isdir(reference):  # noqa: PTH112
        return [Pair(reference, file) for file in tests], failures
    if not os.path.isdir(test):  # noqa: PTH112
        lack = "is not" if os.path.lexists(test) else "does not exist"
        raise OptionError(f"{reference} is a folder, but {test} {lack}; name a folder as the test")
    references, missed = find_references(reference)
    if reference.resolve() != test.resolve():  # One may lie inside the other, as `art/web` does.
        tests, references = outside(tests, test, reference), outside(references, reference, test)
    by_name, whole = defaultdict(list), defaultdict(list)
    for file in references:
        by_name[_name(file.with_suffix(""), reference)].append(file)
        whole[_name(file, reference)].append(file)
    pairs, failures, tried = [], missed + failures, set()
    for file in tests:
        name = _name(file.with_suffix(""), test)
        named = by_name.get(name) or whole.get(name, [])
        tried.update(named)
        found = [each for each in named if each.name == file.name] or named
        if len(found) == 1:
            pairs.append(Pair(found[0], file))
        else:
            cause = "several references have its name" if found else "no reference has its name"
            failures.append(Failure(file, f"{file}: {cause}"))
    alone = (file for file in references if file not in tried)
    return pairs, failures + [Failure(file, f"{file}: no test has its name") for file in alone]


def find_references(reference: Path) -> tuple[list[Path], list[Failure]]:
    """Images, or in a folder that has none, signatures."""
    images, failures = find_images(reference)
    signatures = [] if images else find_images(reference, [".json"])[0]
    return (signatures, []) if signatures else (images, failures)


def _name(file: Path, folder: Path) -> str:
    return caseless(str(file.relative_to(folder)))
