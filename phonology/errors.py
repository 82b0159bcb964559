"""The one exception that bad input raises, and help with wording it."""

import difflib
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

IN_COMMAND = ContextVar("in_command", default=False)

_FLAG = re.compile(r"(?<![^\s(])--([a-z][a-z0-9-]+)( [^\s=]+=\S*?(?=[.,]?(?:\s|$))| \d+\b)?")
_SWITCHES = ("resume", "overwrite", "negative")
_MAPPINGS = {"column": "columns", "spell": "spellings", "set": "settings", "vary": "vary"}


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the place and the cause."""

    def __str__(self) -> str:
        return for_caller(super().__str__())


def for_caller(message: str) -> str:
    """Messages are written with a command's flags. In Python they speak of arguments instead.

    >>> print(for_caller("Choose another --out, or --overwrite. Say --spell sz=ʂ, with --run 2."))
    Choose another `out`, or overwrite=True. Say spellings={'sz': 'ʂ'}, with run=2.
    """
    return message if IN_COMMAND.get() else _FLAG.sub(_argument, message)


def _argument(flag: re.Match[str]) -> str:
    name, value = flag[1].replace("-", "_"), (flag[2] or "").strip()
    if name in _SWITCHES:
        return f"{name}=True{flag[2] or ''}"
    if not value:
        return f"`{_MAPPINGS.get(name, name)}`"
    if name == "column" and "=" not in value:
        value = f"word={value}"
    key, equals, meant = value.partition("=")
    given = {key: meant.split(",") if name == "vary" else meant} if equals else value
    return f"{_MAPPINGS.get(name, name)}={given}"


@contextmanager
def located(place: object) -> Iterator[None]:
    """Begin the message of any `InputError` in a block with the place that it concerns."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def check_among(name: str, choices: Collection[str], what: str) -> None:
    """Refuse a name that is none of the choices. `what` says what they are, as in "panel"."""
    if name not in choices:
        raise InputError(f"There is no {what} {name!r}. {suggestion(name, choices)}")


def suggestion(typed: str, choices: Iterable[str], lead: str = "Choose from") -> str:
    """A sentence to end a message with: the nearest choice, or else all of them.

    >>> suggestion("trails", ["trials", "runs"])
    "Did you mean 'trials'?"
    """
    spellings = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(typed.casefold(), spellings, n=1)
    if nearest:
        return f"Did you mean {spellings[nearest[0]]!r}?"
    return f"{lead}: {', '.join(spellings.values())}."
