"""Write reference.md from the docstrings: python docs/make_reference.py."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

import griffe

PAGE = Path(__file__).with_name("reference.md")
_OPENING = (
    "# Python reference",
    "Every public name; all else is private. `ts` is `import texsight as ts`. "
    "`python docs/make_reference.py` writes this page from the docstrings.",
    "An image is [an array or a path](images.md), and a size is (height, width). `force` and "
    "`**running` are [the options of every verb](command.md#options). Results are frozen, and "
    "those with a `picture()` show it in a notebook. Every deliberate error is a "
    "`ts.TexsightError`. Any function may be called from several threads.",
)
_KINDS = {"function": "Functions", "class": "Classes", "attribute": "Constants"}


def page() -> str:
    source = PAGE.parents[1] / "src"
    package = griffe.load("texsight", search_paths=[source], docstring_parser="numpy")
    blocks = list(_OPENING)
    for module in package, package["btf"], package["gaze"], package["samples"]:
        prefix = module.path.replace("texsight", "ts")
        members = [module[name] for name in sorted(resolve_name(module.path).__all__)]
        for kind, title in _KINDS.items():
            chosen = [each for each in members if each.kind.value == kind]
            blocks += [f"## {title} of `{prefix}`"] * bool(chosen)
            for each in chosen:
                blocks += [f"### {prefix}.{each.name}", *_described(each)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _described(member: griffe.Alias) -> Iterator[str]:
    if member.is_function:
        yield f"`{_call(member.name, member.path)}`"
    for section in member.docstring.parsed if member.docstring else ():
        if section.kind.value == "text":
            yield "\n\n".join(map(_line, section.value.split("\n\n")))
        elif section.kind.value == "parameters":
            yield _table("Parameter", [(each.name, each.description) for each in section.value])
    if member.is_class:
        yield _table("Member", list(_members(member)))


def _members(owner: griffe.Alias) -> Iterator[tuple[str, str]]:
    for name, each in owner.all_members.items():
        text = each.docstring.value if each.docstring else ""
        if name == "__init__" and text:
            yield _call(owner.name, owner.path), text
        elif name[0] != "_" and each.is_function and text and name != "of":
            yield _call(name, f"{owner.path}.{name}"), text
        elif name[0] != "_" and each.is_attribute:
            yield name, text


def _call(name: str, path: str) -> str:
    parameters = inspect.signature(resolve_name(path)).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return f"{name}{inspect.Signature(bare)}".replace("'", '"')


def _table(heading: str, rows: list[tuple[str, str]]) -> str:
    """Names with one description share a row."""
    names = defaultdict(list)
    for name, text in rows:
        names[_line(re.sub(r"\n\nParameters\n.*", "", text, flags=re.S))].append(f"`{name}`")
    ordered = sorted(names.items(), key=lambda each: not each[0])
    lines = [f"| {', '.join(own)} | {text or 'As named.'} |" for text, own in ordered]
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *lines]) if rows else ""


def _line(text: str) -> str:
    text = re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", text)
    return " ".join(text.replace("``", "`").split())


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
