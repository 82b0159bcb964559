"""Experiment files: finding them, overriding their keys, and checking them against a schema."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from phonology.errors import InputError, suggestion
from phonology.tables import read_text

Document = dict[str, Any]
Schema = TypeVar("Schema", bound=msgspec.Struct)

BUNDLED = Path(str(files("breeder_experiments")))
PRESETS = BUNDLED / "presets"


def bundled(folder: Path = BUNDLED) -> dict[str, Path]:
    """The experiments, or the presets, that come with the package."""
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def find(experiment: str | Path) -> Path:
    """The file behind a path or a bundled name. A file of the user's comes first."""
    if Path(experiment).is_file():
        return Path(experiment)
    names = bundled()
    if str(experiment) in names:
        return names[str(experiment)]
    if Path(experiment).suffix or len(Path(experiment).parts) > 1:
        raise InputError(f"{experiment}: there is no such file.")
    hint = suggestion(str(experiment), names)
    raise InputError(f"{str(experiment)!r} is neither a file nor a bundled experiment. {hint}")


def read_document(path: Path) -> Document:
    """A TOML file as it is. Any other file is a stimulus table, with the default settings."""
    if path.suffix.lower() != ".toml":
        return {"stimuli": path.name}
    return parse(read_text(path), path)


def parse(text: str, place: object) -> Document:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{place}: this is not valid TOML. {error}.") from None


def read_preset(name: str) -> Document:
    """The settings that a preset changes."""
    presets = bundled(PRESETS)
    if name not in presets:
        raise InputError(f"There is no preset {name!r}. {suggestion(name, presets)}")
    return {
        key: value for key, value in read_document(presets[name]).items() if key != "description"
    }


def read_value(text: str) -> Any:
    """A value typed on the command line: TOML if it is that, or else a bare string.

    >>> read_value("0.5"), read_value("False"), read_value("roulette")
    (0.5, False, 'roulette')
    """
    spelled = text.strip()
    spelled = spelled.lower() if spelled.lower() in ("true", "false") else spelled
    spelled = re.sub(r"^\.(?=\d)", "0.", spelled)
    try:
        return tomllib.loads(f"value = {spelled}")["value"]
    except tomllib.TOMLDecodeError:
        return spelled


def read_assignments(assignments: Iterable[str]) -> Document:
    """KEY=VALUE texts as overrides."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"Write a setting as KEY=VALUE, not {assignment!r}.")
        overrides[key.strip()] = read_value(value)
    return overrides


def merged(document: Mapping[str, Any], overrides: Mapping[str, Any]) -> Document:
    """A document with some keys changed. A dotted key or a table reaches into a table.

    >>> merged({"mutation": {"gain": 0.1, "lose": 0.1}}, {"mutation.gain": 0})
    {'mutation': {'gain': 0, 'lose': 0.1}}
    """
    result = dict(document)
    for key, value in overrides.items():
        head, dot, rest = key.partition(".")
        change = {rest: value} if dot else value
        if isinstance(change, Mapping):
            table = result.get(head)
            change = merged(table if isinstance(table, Mapping) else {}, change)
        result[head] = change
    return result


def flattened(document: Mapping[str, Any]) -> Document:
    """A document with dotted keys in place of tables."""
    flat: Document = {}
    for key, value in document.items():
        inner = flattened(value) if isinstance(value, Mapping) else {"": value}
        flat |= {f"{key}.{name}".rstrip("."): item for name, item in inner.items()}
    return flat


def convert(document: Mapping[str, Any], schema: type[Schema], place: object) -> Schema:
    """A document as settings, or one message that names the key and what is wrong with it."""
    try:
        return msgspec.convert(document, schema)
    except msgspec.ValidationError as error:
        raise InputError(f"{place}: {_explain(str(error), schema)}") from None


def _explain(complaint: str, schema: type[msgspec.Struct]) -> str:
    problem, _, where = complaint.partition(" - at `$")
    key = where.rstrip("`").lstrip(".")
    section = re.sub(r"\[.*?\]", "", key)
    known = dict(_keys(msgspec.inspect.type_info(schema), ""))
    if unknown := re.match(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        typed = f"{section}.{unknown[1]}".lstrip(".")
        misplaced = [name for name in known if name.rpartition(".")[2] == unknown[1]]
        if misplaced:
            nearest = min(misplaced, key=len)
            hint = f"Did you mean {nearest!r}?"
            hint += " Its line goes above any [table]." * ("." not in nearest)
        else:
            hint = suggestion(typed, [name for name in known if name.startswith(section)])
        return f"there is no setting {typed!r}. {hint}"
    if invalid := re.match(r"Invalid enum value '(.*)'", problem, re.DOTALL):
        values = [str(v) for part in _parts(known[section]) for v in getattr(part, "values", ())]
        return f"{key} cannot be {invalid[1]!r}. {suggestion(invalid[1], values)}"
    plain = problem.replace("`", "").replace(" | null", "").replace("object", "table")
    return f"{key or 'the file'} is not right. {plain}."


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
