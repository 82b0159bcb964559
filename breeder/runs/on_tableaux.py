"""Experiments on tableaux, which have real-valued weights and no population."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from breeder.experiment import documents
from breeder.maxent.experiments import run_experiment
from breeder.runs.folders import check_free, claim


def run_on_tableaux(
    experiment: str | Path,
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
    *,
    overwrite: bool = False,
) -> str:
    """Run an experiment whose file has a `kind`, save it in `out`, and return its summary."""
    path = documents.find(experiment)
    document = documents.merged(documents.read_document(path), settings or {})
    check_free(out, overwrite)
    # Old results are replaced only once the new ones exist.
    with tempfile.TemporaryDirectory() as draft:
        summary = run_experiment(document, path.parent, Path(draft))
        folder = claim(out, overwrite)
        for entry in Path(draft).iterdir():
            shutil.move(entry, folder)
    return summary
