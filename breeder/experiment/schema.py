"""What every table of settings is declared with."""

from typing import Any

from msgspec import Meta, Struct


def about(description: str, **bounds: Any) -> Meta:
    return Meta(description=description, **bounds)


def chance(description: str) -> Meta:
    return about(description, ge=0, le=1)


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of an experiment file."""
