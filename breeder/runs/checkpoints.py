"""Saving a breeder in mid-run, and carrying on from there as if it had never stopped."""

import contextlib
import zipfile
import zlib
from pathlib import Path

import numpy as np

from breeder.evolution.history import History, npz_bytes
from breeder.evolution.run import Run
from phonology.errors import InputError
from phonology.tables import write_bytes


def save(run: Run, path: Path) -> None:
    """A worker that cannot reach the folder, or a full disk, costs the checkpoint and no more."""
    sequence, members = run.sequence, run.pool.keep_only(run.members)
    run.members = members
    state = {
        "rows": run.pool.genotypes.rows,
        "members": members,
        "rng": run.rng,
        "chosen": sequence.chosen[: sequence.trial],
        "probabilities": sequence.probabilities[: sequence.trial],
        "harmony": sequence.harmony,
        "assessed_at": np.array(sequence.assessed_at),
        "assessments": np.array(sequence.assessments),
        "sizes": np.array(run.sizes),
    }
    history = {f"history.{name}": array for name, array in run.history.arrays(0).items()}
    with contextlib.suppress(InputError):
        write_bytes(path, npz_bytes(state | history))


def restore(run: Run, path: Path) -> None:
    """Bring a new run to a checkpoint's state. Without a whole checkpoint it starts afresh."""
    try:
        with np.load(path) as file:
            state = dict(file)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        return
    sequence = run.sequence
    sequence.trial, sequence.harmony = len(state["chosen"]), state["harmony"]
    sequence.chosen[: sequence.trial] = state["chosen"]
    sequence.probabilities[: sequence.trial] = state["probabilities"]
    sequence.assessed_at, sequence.assessments = (
        state["assessed_at"].tolist(),
        [*state["assessments"]],
    )
    run.rng[:], run.sizes = state["rng"], state["sizes"].tolist()
    run.members = run.pool.add([state["rows"]])[state["members"]]
    saved = {name.removeprefix("history."): a for name, a in state.items() if "history." in name}
    run.history.restore(History(saved, run.habitat.chart))
