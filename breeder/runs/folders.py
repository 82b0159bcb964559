"""Claiming a folder for results without destroying what is there.

A folder's marker lists the files that belong to its results, as patterns. Nothing else in it is
ever deleted or written over.
"""

import contextlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path, PurePosixPath

from phonology.errors import InputError
from phonology.tables import read_text, write_text

MARKER, LOCK = ".breeder", ".breeder.lock"
DRAFTS = "." + "[0-9a-f]" * 16 + ".tmp"  # what a write that was killed leaves behind
_LITTER = (".DS_Store", "Thumbs.db")  # what a file manager leaves wherever it looks

TABLEAU_FILES = (
    *("summary.txt", "experiment.toml", "grammar.json", "tableaux.tex"),
    *(f"{table}.csv" for table in ("weights", "predictions", "trajectory", "replications")),
    *(f"{figure}.{kind}" for figure in ("fit", "trajectory", "bounds") for kind in ("png", "pdf")),
)


def check_free(
    out: str | Path,
    overwrite: bool = False,
    names: Collection[str] = TABLEAU_FILES,
    inputs: Iterable[Path] = (),
) -> None:
    """Refuse a folder unless files that match `names` can be written there at no loss.

    `inputs` are the files that the new results are made from.
    """
    folder = Path(out)
    _check_not_a_users(folder)
    ours = results_in(folder)
    if ours and not overwrite:
        raise InputError(f"{folder} already holds results. Choose another --out, or --overwrite.")
    for path in inputs:
        if path.resolve() in ours or path.resolve() == folder.resolve():
            raise InputError(f"{path} is needed for the new results. Choose another --out.")
    # A file in a run's own folder goes with that run, so it cannot be left with the next one.
    inner = {f"{home}/*" for name in names if "*" in (home := str(PurePosixPath(name).parent))}
    for path in sorted(_matching(folder, [*names, *inner]) - ours):
        if path.name not in _LITTER:
            raise InputError(f"{path} is not one of the results. Move it, or choose another --out.")


def claim(out: str | Path, overwrite: bool = False, names: Collection[str] = TABLEAU_FILES) -> Path:
    """A folder that is ready for files that match `names`, if `check_free` allows it."""
    with held(out) as folder:
        check_free(folder, overwrite, names)
        clear(folder, names)
    return folder


@contextlib.contextmanager
def held(out: str | Path) -> Iterator[Path]:
    """Keep other commands out of a folder. The lock ends with this process, however that ends."""
    import filelock

    folder = Path(out)
    _check_not_a_users(folder)
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / LOCK, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"Another command is writing to {folder}. Let it finish first.") from None
    try:
        yield folder
    finally:
        lock.release()


def clear(folder: Path, names: Collection[str]) -> None:
    """Delete a folder's results, and note the names of those that are to come."""
    remove(folder, _listed(folder))
    write_text(folder / MARKER, "".join(f"{name}\n" for name in names))


def remove(folder: Path, names: Iterable[str]) -> None:
    """Delete the files that match each name in turn, and the inner folders that are left empty."""
    top, homes = folder.resolve(), set()
    for name in (*names, DRAFTS):
        for path in _inside(folder, [name]):
            path.unlink(missing_ok=True)
        for parent in PurePosixPath(name).parents[:-1]:
            homes |= {path for path in _inside(folder, [str(parent)], files=False) if path != top}
    for home in sorted(homes, reverse=True):
        if all(entry.name in _LITTER for entry in home.iterdir()):
            for name in _LITTER:
                (home / name).unlink(missing_ok=True)
            home.rmdir()


def results_in(folder: Path) -> set[Path]:
    """The files that belong to a folder's results."""
    return _inside(folder, _listed(folder))


def _check_not_a_users(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the results.")
    if not (folder / MARKER).exists() and any(
        entry.name not in (MARKER, LOCK, *_LITTER) and not entry.match(DRAFTS)
        for entry in folder.glob("*")
    ):
        raise InputError(f"{folder} holds files that are not results. Choose another folder.")


def _listed(folder: Path) -> list[str]:
    lines = read_text(folder / MARKER).splitlines() if (folder / MARKER).exists() else []
    paths = map(PurePosixPath, lines)
    return [str(p) for p in paths if p.parts and not p.is_absolute() and ".." not in p.parts]


def _matching(folder: Path, names: Iterable[str]) -> set[Path]:
    return {path for name in names for path in folder.resolve().glob(name)}


def _inside(folder: Path, names: Iterable[str], files: bool = True) -> set[Path]:
    """We make no links, so whatever lies at the end of one is the user's."""
    found = _matching(folder, names)
    return {path for path in found if path.is_file() == files and path.resolve() == path}
