"""Where results are kept when no folder was named: on disk, for as long as something uses them."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path

_LIVE: "weakref.WeakValueDictionary[Path, Scratch]" = weakref.WeakValueDictionary()


class Scratch:
    """A temporary folder, which is deleted with the last reference to this object."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="breeder-"))
        _LIVE[self.path] = self
        weakref.finalize(self, _delete, self.path, os.getpid())


def scratch_around(folder: Path) -> Scratch | None:
    """The one that a folder is, or is a part of."""
    return _LIVE.get(folder) or _LIVE.get(folder.parent)


def _delete(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked worker has a copy of the object
        shutil.rmtree(path, ignore_errors=True)
