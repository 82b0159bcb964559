"""Results as files."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from breeder.document.document import SAVED, SUMMARY
from breeder.maxent.fitting import Fit, notes
from breeder.maxent.formats.parameters import GRAMMAR_FILE, GRAMMAR_VERSION
from breeder.maxent.latex import latex_table, latex_tableaux
from breeder.maxent.printing import TABLEAUX_FILE, prediction_columns, to_saved
from breeder.maxent.tableaux import Columns
from breeder.maxent.trajectory import Trajectory
from phonology.tables import FilePath, write_columns, write_text

MAX_TYPESET_TABLEAUX = 2000
_FURTHER_COLUMNS = ("error_by_item", "error_by_speaker", "low", "high")
FIT_FILES = (
    *(GRAMMAR_FILE, "weights.csv", "weights.tex", "predictions.csv", "tableaux.tex"),
    *(TABLEAUX_FILE, SUMMARY, SAVED, "fit.png", "fit.pdf", "fit.svg"),
)


def fit_json(fit: Fit) -> str:
    """A fit with its settings. What is undefined is null.

    Parameters
    ----------
    fit
        What `fit` returned.
    """

    def by_name(values: Any) -> dict[str, float | None]:
        return dict(zip(fit.tableaux.constraints, map(_finite, values), strict=True))

    columns = fit.columns()
    prior = {name: by_name(values) for name, values in fit.loss.penalty._asdict().items()}
    document = {
        "format_version": GRAMMAR_VERSION,
        "weights": fit.grammar,
        "log_likelihood": fit.log_likelihood,
        "standard_errors": by_name(fit.standard_errors),
        **{name: by_name(columns[name]) for name in _FURTHER_COLUMNS if name in columns},
        "observations": fit.observations,
        "aic": fit.aic,
        "aicc": _finite(fit.aicc),
        "bic": fit.bic,
        "converged": fit.converged,
        "starts": fit.starts,
        "starts_at_best": fit.reached,
        "unbounded": fit.diagnosis.unbounded,
        "confounded": fit.diagnosis.confounded,
        "inert": fit.diagnosis.inert,
        "notes": notes(fit),
        "prior": prior if fit.loss.penalty.applies.any() else None,
        "negative": fit.loss.floor < 0,
        "tolerance": fit.tolerance,
    }
    return json.dumps(document, indent=2, ensure_ascii=False)


def save_fit(fit: Fit, folder: FilePath) -> None:
    """Write a fit's grammar, weights, predictions, tableaux and figure into an existing folder.

    Parameters
    ----------
    fit
        What `fit` returned.
    folder
        Where to write.
    """
    from breeder.figures import save_copies
    from breeder.maxent.plots import plot_fit

    out = Path(folder)
    write_text(out / GRAMMAR_FILE, fit_json(fit) + "\n")
    write_columns(out / "weights.csv", fit.columns())
    write_text(out / "weights.tex", latex_table(fit.columns()) + "\n")
    write_columns(out / "predictions.csv", prediction_columns(fit.tableaux, fit.weights, 1.0))
    if len(fit.tableaux) <= MAX_TYPESET_TABLEAUX:
        write_text(out / "tableaux.tex", latex_tableaux(fit.tableaux, fit.weights, document=True))
    saved = json.dumps(to_saved(fit.tableaux, fit.weights), ensure_ascii=False)
    write_text(out / TABLEAUX_FILE, saved + "\n")
    fit.document().save(out)
    save_copies(plot_fit(fit.tableaux, fit.weights), out / "fit")


def save_trajectories(trajectories: Mapping[str, Trajectory], folder: FilePath) -> None:
    """Write one table and one figure of some learners, by name, into an existing folder.

    Parameters
    ----------
    trajectories
        What `Learner.learn` returned, by name.
    folder
        Where to write.
    """
    from breeder.figures import save_copies
    from breeder.maxent.plots import plot_trajectories

    write_columns(Path(folder) / "trajectory.csv", trajectory_columns(trajectories))
    save_copies(plot_trajectories(trajectories), Path(folder) / "trajectory")


def trajectory_columns(trajectories: Mapping[str, Trajectory]) -> Columns:
    """Several learners' tables, one below the other. A column that one of them lacks is NaN."""
    tables = [trajectory.columns() for trajectory in trajectories.values()]
    names = [name for name, trajectory in trajectories.items() for _ in trajectory.steps]
    columns: Columns = {"learner": names}
    for key in dict.fromkeys(key for table in tables for key in table):
        parts = [table.get(key, [math.nan] * len(table["step"])) for table in tables]
        columns[key] = np.concatenate(parts)
    return columns


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
