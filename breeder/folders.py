"""Claiming a folder for results without destroying what is there."""

import shutil
from pathlib import Path

from phonology.errors import InputError

_MARKER = ".breeder"


def check_free(out: str | Path, overwrite: bool = False) -> None:
    """Refuse a folder that is in use. Even `overwrite` only replaces a folder of results."""
    folder = Path(out)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the results.")
    if folder.exists() and any(entry.name != _MARKER for entry in folder.iterdir()):
        if not (folder / _MARKER).exists():
            raise InputError(f"{folder} holds files that are not results. Choose another folder.")
        if not overwrite:
            raise InputError(
                f"{folder} already holds results. Choose another --out, or --overwrite."
            )


def claim(out: str | Path, overwrite: bool = False) -> Path:
    """An empty folder at `out`, if `check_free` allows it."""
    check_free(out, overwrite)
    folder = Path(out)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()
    for entry in folder.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        elif entry.name != _MARKER:
            entry.unlink()
    return folder
