"""A folder's record of the files that we wrote there, which are the only ones that we may delete.

It is in the form of `sha256sum`. A line is added before its file appears, so that no way of
stopping leaves a file of ours unlisted.
"""

import hashlib
import os
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path, PurePosixPath

from breeder.runs import format1
from breeder.runs.layout import RECORD, RUNS
from phonology.tables import write_text

UNCHECKED = "0" * 64  # for a file that others write, or that changes

_HEADING = "# The files that Constraint Breeder wrote here, with their SHA-256.\n"
_LINE = re.compile(r"^([0-9a-f]{64})  (.+)\n", re.MULTILINE)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def is_current(folder: Path) -> bool:
    """Whether a folder has a record of this format."""
    return _text(folder).startswith(_HEADING)


def read(folder: Path) -> dict[str, str]:
    """Each file's digest, by its name within the folder."""
    text = _text(folder)
    if not text.startswith(_HEADING):
        return dict.fromkeys(format1.written(folder, text.splitlines()), UNCHECKED)
    return {name: checksum for checksum, name in _LINE.findall(text)}


def write(folder: Path, digests: Mapping[str, str]) -> None:
    write_text(folder / RECORD, _HEADING + _lines(digests))


def add(folder: Path, digests: Mapping[str, str]) -> None:
    with (folder / RECORD).open("ab") as record:
        record.write(_lines(digests).encode())
        record.flush()
        os.fsync(record.fileno())


def files(folder: Path) -> set[Path]:
    """The recorded files that are there, with those of the result folders inside.

    We make no links and write nothing outside, so a name that leads elsewhere is the user's.
    """
    top, found = folder.resolve(), set()
    for name in read(top):
        path = top / name
        if PurePosixPath(name).is_absolute() or path.resolve() != path or not path.is_file():
            continue
        if path.name != RECORD:
            found.add(path)
        elif path.parent != top:
            found |= {path, *files(path.parent)}
    return found


def is_changed(path: Path) -> bool:
    """Whether a file of a result folder, or of one of its runs, fails its checksum."""
    is_of_a_run = path.parent.parent.name == RUNS and not (path.parent / RECORD).exists()
    folder = path.parents[2] if is_of_a_run else path.parent
    if not (folder / RECORD).is_file():
        return False
    status = (folder / RECORD).stat()
    digests = _cached(folder.absolute(), status.st_ino, status.st_size, status.st_mtime_ns)
    return differs(path.read_bytes(), digests.get(path.relative_to(folder).as_posix(), UNCHECKED))


def differs(content: bytes, recorded: str) -> bool:
    """Git may have changed the line ends on the way to Windows, which alters nothing."""
    if recorded in (UNCHECKED, digest(content)):
        return False
    return recorded != digest(content.replace(b"\r\n", b"\n"))


@lru_cache(maxsize=8)
def _cached(folder: Path, *version: int) -> dict[str, str]:
    return read(folder)


def contents(folder: Path) -> dict[str, bytes]:
    """All that we wrote in a folder, by name."""
    top = folder.resolve()
    return {path.relative_to(top).as_posix(): path.read_bytes() for path in files(top)}


def _text(folder: Path) -> str:
    path = folder / RECORD
    return path.read_text("utf-8", errors="replace") if path.is_file() else ""


def _lines(digests: Mapping[str, str]) -> str:
    return "".join(f"{digests[name]}  {name}\n" for name in sorted(digests))
