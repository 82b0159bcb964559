"""An experiment file to start from, written from the settings' own descriptions."""

import json
import textwrap
from pathlib import Path
from typing import Any

from msgspec.structs import FieldInfo, fields

from breeder.experiment import documents
from breeder.experiment.schema import Section, description
from breeder.experiment.settings import Settings
from phonology.errors import InputError, check_among

_INTRODUCTION = """\
# An experiment for Constraint Breeder. `breeder run FILE` runs it as it is.
# A line like `#runs = 50` shows a default or an example: remove the # to change it.
# A setting belongs to the [table] above it, so general ones go before the first table.
"""
# What stands in the file for a setting that has no default worth showing.
_EXAMPLES: dict[str, Any] = {
    "size": 5,
    "description": "Voiceless onsets and voiced codas win over the reverse",
    "winners": ["{p,t,k}V{b,d,g}"],
    "losers": ["{b,d,g}V{p,t,k}"],
    "sets": [["pad", "bat"], ["tib", "dip", "dib"]],
    "stimuli": "stimuli.csv",
    "features": "chart.csv",
    "bias": "similarities.csv",
    "choices": 2,
    "offspring": 2000,
    "survive": "deap.tools:selTournament(tournsize=2)",
    "mate": "mine:mate",
    "mutate": "mine:mutate(rate=0.1)",
    "evaluate": "mine:evaluate",
    "published": [17, 50],
    "innate": ["*C]σ", "*[σ V"],
    "levels": ["Ft", "Syll"],
    "properties": ["stressed", "heavy"],
    "restrictions": ["[+high +low]", "[+sg +cg]"],
}
_IN_FORCE = ("description", "winners", "losers")
_TABLES = {
    "classes": '[classes]\nV = ["a", "i", "u"]',
    "groups": '#[groups.mid]\n#winners = ["ped", "kob"]\n#losers = ["bet", "gop"]',
    "spellings": '#[spellings]\n#ts = "t͡s"\n#ai = "a i̯"',
    "columns": '#[columns]\n#word = "Sound"\n#label = "Type"',
    "geometry": '#[geometry]\n#Root = ["syll", "high", "low", "Lar"]\n#Lar = ["voice", "sg", "cg"]',
    "hierarchy": '#[hierarchy]\n#moraic_codas = "sonorant"',
    "phase": '#[[phase]]\n#name = "training"\n#trials = 500\n'
    '#[[phase]]\n#name = "reversal"\n#winners = ["bat"]\n#losers = ["pad"]',
    "test": '#[test]\n#winners = ["fav", "siz"]\n#losers = ["vaf", "zis"]',
    "constraint": '#[[constraint]]\n#tree = "*[-voice]]σ"\n#weight = 0.1\n#freeze = ["form"]',
}


def starter_text() -> str:
    """Every setting, with its description."""
    general, tables = [_INTRODUCTION], []
    for field in fields(Settings):
        if isinstance(field.default, Section):
            tables += [
                f"{_comment(field)}\n[{field.name}]\n",
                *map(_setting, fields(field.default)),
            ]
        elif field.name in _TABLES:
            tables.append(f"{_comment(field)}\n{_TABLES[field.name]}\n")
        else:
            general.append(_setting(field))
    return "\n".join(general + tables)


def _setting(field: FieldInfo) -> str:
    """JSON writes a number, a text or a list of them as TOML does, and on one line."""
    value = _EXAMPLES[field.name] if field.default in (None, "", ()) else field.default
    mark = "" if field.name in _IN_FORCE else "#"
    return f"{_comment(field)}\n{mark}{field.name} = {json.dumps(value, ensure_ascii=False)}\n"


def _comment(field: FieldInfo) -> str:
    return textwrap.fill(description(field), 100, initial_indent="# ", subsequent_indent="# ")


def init(file: str | Path | None = None, source: str | None = None) -> list[Path]:
    """Write a commented experiment file, or copy the bundled one called `source` with its stimuli.

    Returns the files that were written. If any is in the way, none is.

    Parameters
    ----------
    file
        The TOML file to write. By default experiment.toml, or one named after `source`.
    source
        The name of a bundled experiment.
    """
    path = Path(file or f"{source or 'experiment'}.toml")
    if path.suffix.lower() != ".toml":
        raise InputError(f"{path}: the name of an experiment file ends in .toml.")
    files = {path: starter_text().encode()} if source is None else _copies(source, path)
    for target, content in list(files.items()):
        if target != path and target.is_file() and target.read_bytes() == content:
            del files[target]
        elif target.exists() or target.is_symlink():
            raise InputError(f"{target} is there already. Choose another name or folder.")
    path.parent.mkdir(parents=True, exist_ok=True)
    for target, content in files.items():
        with target.open("xb") as new:
            new.write(content)
    return list(files)


def _copies(source: str, path: Path) -> dict[Path, bytes]:
    bundled = documents.bundled()
    check_among(source, bundled, "bundled experiment")
    content = bundled[source].read_bytes()
    named = (f for f in sorted(documents.BUNDLED.glob("*.*")) if f'"{f.name}"'.encode() in content)
    return {path: content} | {path.parent / file.name: file.read_bytes() for file in named}
