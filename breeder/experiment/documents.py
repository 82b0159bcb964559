"""Experiment files: finding them, overriding their keys, and checking them against a schema."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from breeder.experiment.callables import PARAMETERS, name_of
from breeder.experiment.schema import explain
from phonology.errors import InputError, check_among, suggestion
from phonology.tables import FilePath, read_text

Document = dict[str, Any]
Schema = TypeVar("Schema", bound=msgspec.Struct)

BUNDLED = Path(str(files("breeder_experiments")))
PRESETS = BUNDLED / "presets"

# For the commands that cross settings.
COMPARISON = "comparison"
MAX_CONDITIONS = 200
NO_PRESET = "none"


def bundled(folder: Path = BUNDLED) -> dict[str, Path]:
    """The experiments, or the presets, that come with the package."""
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def find(experiment: FilePath) -> Path:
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
    document = parse(read_text(path), path)
    if isinstance(made := document.get("made"), dict):
        made.pop("depth", None)  # which folders of format 1 name. Gen now searches to any depth.
    return document


def is_comparison(document: Document, path: Path) -> bool:
    """Whether a file is a comparison. One that only looks like it is told what it lacks."""
    keys = document.keys() & {"experiment", "vary", "conditions", "follow"}
    if keys and document.get("kind") != COMPARISON:
        raise InputError(
            f"{path}: {min(keys)} belongs in a comparison file, which begins with "
            f'kind = "{COMPARISON}" and names what to run, as in experiment = "mine.toml".'
        )
    return document.get("kind") == COMPARISON


def parse(text: str, place: object) -> Document:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1].strip() if number else ""
        shown = f": {line[:80]}" if line else "."
        hint = ""
        if "Invalid value" in str(error):
            hint = ' Text goes in "straight quotes", and 0.5 needs its 0.'
        raise InputError(f"{place}: this is not valid TOML.{hint} {error}{shown}") from None


def read_preset(name: str) -> Document:
    """The settings that a preset changes."""
    presets = bundled(PRESETS)
    check_among(name, presets, "preset")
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


def merged(document: Mapping[str, Any], overrides: Mapping[str, Any]) -> Document:
    """A document with some keys changed. A dotted key or a table reaches into a table.

    >>> merged({"mutation": {"gain": 0.1, "lose": 0.1}}, {"mutation.gain": 0})
    {'mutation': {'gain': 0, 'lose': 0.1}}
    """
    result = dict(document)
    for key, value in _items(overrides):
        head, dot, rest = key.partition(".")
        change = {rest: value} if dot else value
        if isinstance(change, Mapping):
            table = result.get(head)
            change = merged(table if isinstance(table, Mapping) else {}, change)
        result[head] = as_setting(head, change)
    return result


def as_setting(key: str, value: Any) -> Any:
    """A value from Python as a file would have it.

    >>> as_setting("seed", np.int64(1)), as_setting("confine", Path("mine.txt"))
    (1, 'mine.txt')
    """
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple):
        return [as_setting(key, item) for item in value]
    return name_of(value) if key in PARAMETERS and callable(value) else value


def flattened(document: Mapping[str, Any]) -> Document:
    """A document with dotted keys in place of tables."""
    flat: Document = {}
    for key, value in _items(document):
        inner = flattened(value) if isinstance(value, Mapping) else {"": value}
        flat |= {f"{key}.{name}".rstrip("."): item for name, item in inner.items()}
    return flat


def _items(settings: Mapping[str, Any]) -> Iterable[tuple[str, Any]]:
    if not isinstance(settings, Mapping):
        raise InputError(f'Settings are a dict, as in {{"runs": 10}}, not {settings!r}.')
    return settings.items()


def convert(document: Mapping[str, Any], schema: type[Schema], place: object) -> Schema:
    """A document as settings, or one message that names the key and what is wrong with it."""
    try:
        return msgspec.convert(document, schema)
    except msgspec.ValidationError as error:
        raise InputError(f"{place}: {explain(str(error), document, schema)}") from None


def changed(settings: Schema, changes: Mapping[str, Any] | None) -> Schema:
    """Some settings with a user's changes, checked. A dotted key reaches into a table."""
    return convert(merged(msgspec.to_builtins(settings), changes or {}), type(settings), "Settings")
