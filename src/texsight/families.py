"""Tables from a method's name to its implementation."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import Generic, TypeVar, cast

from texsight.errors import OptionError

Member = TypeVar("Member")


class Family(Generic[Member]):
    """Interchangeable methods, by name. The first is the default.

    Members are given as ``"module:attribute"`` and imported when asked for, so the command can
    list the choices without loading any of them.
    """

    def __init__(self, noun: str, members: Mapping[str, str]) -> None:
        self._noun = noun
        self._members = dict(members)
        self.default = next(iter(members))

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def check(self, name: object) -> None:
        """Refuse an unknown name, without loading anything."""
        if not isinstance(name, str) or name not in self._members:
            hint = ", and pass options by keyword" if ":" in str(name) else ""
            raise OptionError(f"unknown {self._noun} {name!r}; choose from {', '.join(self)}{hint}")

    def __getitem__(self, name: str) -> Member:
        self.check(name)
        return cast("Member", resolve_name(self._members[name]))
