"""What every table of settings is declared with."""

import inspect
from typing import Any, TypeVar

from msgspec import Meta, Struct, structs

Declared = TypeVar("Declared", bound=type[Struct])


def about(description: str, **bounds: Any) -> Meta:
    return Meta(description=description, **bounds)


def chance(description: str) -> Meta:
    return about(description, ge=0, le=1)


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of an experiment file."""


def description(field: structs.FieldInfo) -> str:
    """What `about` says of a setting. A table of settings has the first line of its docstring."""
    if isinstance(field.default, Section):
        return inspect.cleandoc(field.default.__doc__ or "").partition("\n")[0]
    return str(field.type.__metadata__[-1].description)


def with_parameters(section: Declared) -> Declared:
    """List the settings of a public table in its docstring, for `help`."""
    listed = (f"{field.name}\n    {description(field)}" for field in structs.fields(section))
    section.__doc__ = "\n".join([f"{section.__doc__}\n", "Parameters", "----------", *listed])
    return section
