"""What a comparison is to run: its factors, crossed into conditions."""

import itertools
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, structs

from breeder.experiment import documents
from breeder.experiment.documents import MAX_CONDITIONS, NO_PRESET, Document
from breeder.experiment.loading import PATH_SETTINGS
from phonology.errors import InputError, suggestion

Factor = dict[str, Document]  # each level of a factor by name, with the settings that it changes
Factors = Mapping[str, Sequence[Any] | Mapping[str, Any]]

_PIECE = re.compile(r""""(?:[^"\\]|\\.)*"|(?<![^\s,\[=])'[^']*'(?![^\s,\]})])|.""", re.DOTALL)


class Design(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A comparison file. docs/running.md describes it."""

    kind: str = documents.COMPARISON
    experiment: str
    task: str = "run"
    features: str | None = None
    description: str = ""
    settings: dict[str, Any] = {}
    vary: dict[str, Any] = {}
    conditions: dict[str, dict[str, dict[str, Any]]] = {}
    follow: dict[str, str] = {}


class Cell(NamedTuple):
    """One level of each factor, and what they do to the settings."""

    name: str
    levels: dict[str, str]  # by factor
    changes: Document
    preset: str | None
    folder: str


def read_factors(texts: Iterable[str]) -> dict[str, list[Any]]:
    """KEY=A,B texts as factors. A comma inside brackets or quotes belongs to its value.

    >>> read_factors(["epsilon=0.1, .5", 'limits.features=all,["voice", "high"]'])
    {'epsilon': [0.1, 0.5], 'limits.features': ['all', ['voice', 'high']]}
    """
    factors = {}
    for text in texts:
        key, _, listed = map(str.strip, text.partition("="))
        values, depth = [""], 0
        for piece in _PIECE.findall(listed):
            depth += (piece in ("[", "{", "(")) - (piece in ("]", "}", ")"))
            if piece == "," and not depth:
                values.append("")
            else:
                values[-1] += piece
        if not key or not all(map(str.strip, values)):
            raise InputError(f"Write what varies as KEY=A,B,... with no spaces, not {text!r}.")
        if key in factors:
            raise InputError(f"{key} is varied twice. List all its values at once.")
        factors[key] = [documents.read_value(value) for value in values]
    return factors


def read_design(path: Path) -> Design:
    """A comparison file, with its experiment found. Any other experiment has no factors yet."""
    document = documents.read_document(path)
    if not documents.is_comparison(document, path):
        return Design(experiment=str(path))
    design = documents.convert(document, Design, path)
    named = design.experiment
    if (path.parent / named).is_file():
        named = str(path.parent / named)
    elif design.task == "run":
        if named not in documents.bundled():
            raise InputError(
                f"{path}: the experiment {named!r} is neither bundled nor a file here."
            )
        named = str(documents.bundled()[named])
    features = design.features and str(path.parent / design.features)
    return structs.replace(design, experiment=named, features=features)


def _anchored(changes: Document, folder: Path) -> Document:
    """Settings whose files are those beside the comparison file, wherever it is run from."""
    flat = documents.flattened(changes)
    keys = (*PATH_SETTINGS, "confine")
    paths = {key: folder / flat[key] for key in keys if isinstance(flat.get(key), str)}
    return flat | {key: str(path.absolute()) for key, path in paths.items() if path.exists()}


def combinations(design: Design, vary: Factors, settings: Document, folder: Path) -> list[Cell]:
    """Every combination of the factors' levels. The last factor varies fastest."""
    factors, common = _factors(design, vary, folder), _anchored(design.settings, folder)
    count = math.prod(map(len, factors.values()))
    if count > MAX_CONDITIONS:
        raise InputError(f"That makes {count:,} conditions, and the limit is {MAX_CONDITIONS}.")
    _check_apart(factors, settings)
    cells = []
    for number, names in enumerate(itertools.product(*factors.values()), 1):
        levels = dict(zip(factors, names, strict=True))
        name = " ".join(f"{factor}={level}" for factor, level in levels.items())
        changes = documents.merged(documents.merged({}, common), settings)
        for factor, level in levels.items():
            changes = documents.merged(changes, factors[factor][level])
        preset = str(changes.pop("preset", NO_PRESET))
        # The number keeps folders apart whatever is lost from the name, its case included.
        words = re.findall(r"[A-Za-z0-9]+(?:\.\d+)?", " ".join(names))
        home = "-".join([f"{number:0{len(str(count))}}", *words])[:60].rstrip("-.")
        cells.append(Cell(name, levels, changes, None if preset == NO_PRESET else preset, home))
    return cells


def _factors(design: Design, vary: Factors, folder: Path) -> dict[str, Factor]:
    """A file's factors, and the caller's, which may choose among the levels that a file names."""
    listed = documents.flattened(design.vary)
    if both := listed.keys() & design.conditions.keys():
        raise InputError(f"{min(both)} is under both [vary] and [conditions]. Keep one.")
    factors = {}
    for key, values in {**listed, **design.conditions, **vary}.items():
        if isinstance(values, Mapping):
            factors[key] = {
                str(name): dict(each) if isinstance(each, Mapping) else {key: each}
                for name, each in values.items()
            }
        else:
            factors[key] = _levels(key, values, design.conditions.get(key))
        if key not in vary or key in design.conditions:
            factors[key] = {name: _anchored(each, folder) for name, each in factors[key].items()}
        if not factors[key]:
            raise InputError(f"{key} is varied, but has no values.")
    return factors


def _levels(key: str, values: Any, named: Factor | None) -> Factor:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"Give a list of values for {key}, as in [{values!r}].")
    levels: Factor = {}
    for given in values:
        value = documents.as_setting(key, given)
        value = NO_PRESET if value is None and key == "preset" else value
        name = (
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        )
        if callable(given):
            name = _label(given, name, levels)
        if name in levels:
            raise InputError(f"{key} has the value {name} twice.")
        if named is not None and name not in named:
            raise InputError(f"{key} has no level {name!r}. {suggestion(name, named)}")
        levels[name] = {key: value} if named is None else named[name]
    return levels


def _label(function: Any, setting: str, taken: Factor) -> str:
    """A function's own name, with its digest only where another level has that name."""
    full = setting.partition(":")[2] or getattr(function, "__name__", setting)
    short = re.sub(r"@\w+", "", full, count=1)
    return full if short in taken else short


def _check_apart(factors: Mapping[str, Factor], settings: Document) -> None:
    """If two factors, or a factor and a setting, had the same key, a label would be untrue."""
    fixed, owners = documents.flattened(settings), dict[str, str]()
    for factor, levels in factors.items():
        for key in (key for changes in levels.values() for key in documents.flattened(changes)):
            if key in fixed:
                hint = f"To keep one value, use --vary {factor}={next(iter(levels))}"
                raise InputError(f"{key} is both set and varied. {hint}")
            if owners.setdefault(key, factor) != factor:
                raise InputError(f"{key} is changed by both {owners[key]} and {factor}.")
