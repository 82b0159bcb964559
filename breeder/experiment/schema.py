"""What every table of settings is declared with, and how a fault in one is put into words."""

import copy
import difflib
import inspect
import json
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import msgspec
from msgspec import Meta, Struct, structs

from phonology.errors import suggestion

Declared = TypeVar("Declared", bound=type[Struct])

_IN_WORDS = {
    "array": "a list",
    "int": "a whole number",
    "float": "a number",
    "str": "text in quotes",
    "bool": "true or false",
    "object": "a table",
    ">=": "of at least",
    "<=": "of at most",
    ">": "above",
    r"\|": "or",
    "of length of": "of length",
}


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


def explain(complaint: str, document: Mapping[str, Any], schema: type[Struct]) -> str:
    """msgspec's complaint about a document, in the terms of a TOML file and with the fix."""
    problem, _, where = complaint.partition(" - at `$")
    path = where.rstrip("`").lstrip(".")
    section = re.sub(r"\[.*?\]", "", path)
    steps, value = _follow(path, document, complaint, schema)
    key = "".join(f" {s + 1}," if isinstance(s, int) else f".{s}" for s in steps)
    key = key.replace(",.", ", ").strip(".,")
    known = dict(_keys(msgspec.inspect.type_info(schema), ""))
    if unknown := re.match(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        inside = f" in {key}" if key else ""
        return f"there is no setting {unknown[1]!r}{inside}. {_meant(unknown[1], section, known)}"
    if missing := re.match(r"Object missing required field `(.*)`", problem):
        return f"{key or 'the file'} needs a {missing[1]}."
    if path.endswith("[...]") and steps[-1] in known:
        return f"{key} is out of place. The line for {steps[-1]} goes above any [table]."
    kinds = list(_parts(known.get(section)))
    takes_tables = any(hasattr(kind, "fields") for kind in kinds)
    takes_list = any(isinstance(kind, msgspec.inspect.VarTupleType) for kind in kinds)
    if problem.startswith("Invalid enum value"):
        values = [str(v) for kind in kinds for v in getattr(kind, "values", ())]
        listed = " A list goes in square brackets." if takes_list and path[-1] != "]" else ""
        return f"{key} cannot be {value!r}. {suggestion(str(value), values)}{listed}"
    if problem.startswith("Expected `array") and takes_tables:
        return f"each {key} begins with [[{key}]], in double brackets."
    if problem.startswith("Expected `array") and isinstance(value, str):
        items = [item.strip() for item in re.split(r",(?![^{[]*[]}])", value)]
        return f"{key} is a list, such as {json.dumps(items, ensure_ascii=False)}, not one text."
    wanted = re.sub(r", got .*| \| null|`", "", problem.removeprefix("Expected "))
    for term, words in _IN_WORDS.items():
        wanted = re.sub(rf"(?<!\w){term}(?!\w)", words, wanted)
    return f"{key or 'the file'} must be {wanted}, not {textwrap.shorten(repr(value), 80)}."


def _follow(
    path: str, document: Mapping[str, Any], complaint: str, schema: type[Struct]
) -> tuple[list[Any], Any]:
    """The keys and indices that lead to a fault, and the value there."""
    steps: list[Any] = []
    value: Any = copy.deepcopy(dict(document))
    whole = value
    for name, index in re.findall(r"(\w+)|\[(\d+|\.\.\.)\]", path):
        if index == "...":
            # msgspec does not say which entry of a table it means, so each is tried alone.
            for name, entry in dict(value).items():
                value.clear()
                value[name] = entry
                if _complaint(whole, schema) == complaint:
                    break
        steps.append(name or int(index))
        value = value[steps[-1]] if isinstance(value, Mapping | Sequence) else value
    return steps, value


def _complaint(document: Mapping[str, Any], schema: type[Struct]) -> str:
    try:
        msgspec.convert(document, schema)
    except msgspec.ValidationError as error:
        return str(error)
    return ""


def _meant(typed: str, section: str, known: Iterable[str]) -> str:
    """The setting that a key may stand for: a near one in its table, or else one in another."""
    beside = [name.rpartition(".")[2] for name in known if name.rpartition(".")[0] == section]
    homes = {name.rpartition(".")[2]: name for name in sorted(known, key=len, reverse=True)}
    near = difflib.get_close_matches(typed.casefold(), homes, n=1, cutoff=0.8)
    if not near or near[0] in beside:
        return suggestion(typed, beside)
    table, _, name = homes[near[0]].rpartition(".")
    return f"The line for {name} goes " + (f"under [{table}]." if table else "above any [table].")


def _parts(kind: Any) -> Iterable[Any]:
    """A type and all that it is made of, short of the fields of a table."""
    yield kind
    inner = [getattr(kind, name, None) for name in ("type", "item_type", "value_type")]
    for part in (*inner, *getattr(kind, "types", ())):
        if part is not None:
            yield from _parts(part)


def _keys(kind: Any, prefix: str) -> Iterable[tuple[str, Any]]:
    for part in _parts(kind):
        for field in getattr(part, "fields", ()):
            yield prefix + field.name, field.type
            yield from _keys(field.type, f"{prefix}{field.name}.")
