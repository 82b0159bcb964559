"""Saving a breeder in mid-run, and carrying on from there as if it had never stopped."""

import contextlib
import zipfile
import zlib
from pathlib import Path

import numpy as np

from breeder.evolution.history import npz_bytes
from breeder.evolution.run import Run
from phonology.errors import InputError
from phonology.tables import write_bytes


def save(run: Run, path: Path) -> None:
    """A worker that cannot reach the folder, or a full disk, costs the checkpoint and no more."""
    if state := run.state():
        with contextlib.suppress(InputError):
            write_bytes(path, npz_bytes(state))


def restore(run: Run, path: Path) -> None:
    """Bring a new run to a checkpoint's state. Without a whole checkpoint it starts afresh."""
    try:
        with np.load(path) as file:
            state = dict(file)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        return
    run.restore(state)
