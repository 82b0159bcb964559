"""The one exception that bad input raises, and help with wording it."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the place and the cause."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Begin the message of any `InputError` in a block with the place that it concerns."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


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
