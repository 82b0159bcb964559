"""Experiment files of the kinds "tableaux" and "bounds"."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
import tomli_w
from msgspec import Meta, Struct
from tqdm import trange

from breeder.experiment.documents import convert
from breeder.figures import new_figure
from breeder.maxent.fitting import fit
from breeder.maxent.formats.parameters import read_order
from breeder.maxent.formats.reading import read_tableaux
from breeder.maxent.learning import Learner
from breeder.maxent.priors import Prior
from breeder.maxent.reporting import trajectory_summary
from breeder.maxent.saving import save_both, save_trajectories, write_columns
from breeder.maxent.tableaux import Columns
from breeder.wording import counted, text_table
from phonology import read_chart
from phonology.errors import InputError
from phonology.tables import write_text

_Numbers = float | tuple[float, ...] | dict[str, float]
_Count = Annotated[int, Meta(ge=1)]

# For each figure of section 4.3: what it is, where its bound fails, the paper's least and median.
_PUBLISHED = {
    "margin_26": ("26: least margin of the mean gap", 0, 0.0823, 0.9732),
    "factor_32": ("32: t_θ over the errors needed", 1, 3.93, 52.60),
    "margin_37": ("37: margin of the log-odds at t_θ", 0, 1.084, 280.3),
    "margin_37_at_stop": ("37: the same where training stops", 0, math.nan, math.nan),
}


class LearnerSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The fields of `Learner` and `Prior`."""

    rule: Literal["gradient", "winnow"] = "gradient"
    rate: float = 0.1
    sample: tuple[str, ...] | str | None = None
    window: _Count = 1
    initial: _Numbers | None = None
    negative: bool = False
    mu: _Numbers = 0.0
    sigma2: _Numbers = math.inf
    l1: _Numbers = 0.0

    def learner(self) -> Learner:
        prior = Prior(self.mu, self.sigma2, self.l1)
        return Learner(
            self.rule, self.rate, self.sample, self.window, prior, self.initial, self.negative
        )


class Settings(LearnerSettings, frozen=True, kw_only=True):
    """A learner's settings at the top hold for each of `learners` that does not give its own."""

    kind: str = "tableaux"
    description: str = ""
    tableaux: str
    pairs: str | None = None
    constraints: str | tuple[str, ...] | dict[str, str] | None = None
    features: str | None = None
    minus: Literal["violation", "reward"] | None = None
    order: str | None = None
    steps: _Count = 1000
    every: _Count | None = None
    runs: _Count = 10
    seed: Annotated[int, Meta(ge=0)] = 0
    learners: dict[str, LearnerSettings] = {}


def run_experiment(
    document: dict[str, Any],
    base: Path,
    out: Path,
    *,
    seed: int | None = None,
    runs: int | None = None,
) -> str:
    """Run a parsed experiment file whose paths start at `base`, and return its summary.

    Tables, figures, the settings and the summary are written into the existing folder `out`.
    """
    given = {"seed": seed, "runs": runs}
    document = document | {key: value for key, value in given.items() if value is not None}
    if document.get("kind") == "bounds":
        parts = _check_bounds(document, out)
    elif document.get("kind") == "tableaux":
        parts = _learn(document, base, out)
    else:
        raise InputError(f"kind must be 'tableaux' or 'bounds', not {document.get('kind')!r}.")
    summary = "\n\n".join(filter(None, [document.get("description"), *parts]))
    write_text(out / "summary.txt", summary + "\n")
    return summary


def _learn(document: dict[str, Any], base: Path, out: Path) -> list[str]:
    settings = convert(document, Settings, "Settings")
    paths = {
        key: str((base / name).resolve())
        for key in ("tableaux", "pairs", "constraints", "features", "order")
        if isinstance(name := document.get(key), str)
    }
    tableaux = read_tableaux(
        paths["tableaux"],
        paths.get("pairs"),
        constraints=paths.get("constraints", settings.constraints),
        chart=read_chart(paths["features"]) if settings.features else None,
        minus=settings.minus,
    )
    order = read_order(paths["order"], tableaux) if settings.order else None
    shared = {key: document[key] for key in LearnerSettings.__struct_fields__ if key in document}
    learners = {
        name: convert(shared | own, LearnerSettings, "Settings").learner()
        for name, own in (document.get("learners") or {settings.rule: {}}).items()
    }
    trajectories, parts = {}, [str(tableaux)]
    for name, learner in learners.items():
        trajectories[name] = learner.learn(
            tableaux,
            settings.steps,
            order=order,
            runs=settings.runs,
            seed=settings.seed,
            every=settings.every,
        )
        optimum = None
        if learner.prior.on(tableaux).applies.any():
            optimum = fit(
                trajectories[name].tableaux,
                learner.prior,
                negative=learner.negative,
                seed=settings.seed,
            )
        parts.append(trajectory_summary(name, trajectories[name], optimum))
    save_trajectories(trajectories, out)
    _save_settings(settings, paths | {"learners": document.get("learners", {})}, out)
    return parts


def _check_bounds(document: dict[str, Any], out: Path) -> list[str]:
    from breeder.maxent.convergence_check import Design, Replication, replicate

    design = convert(document, Design, "Settings")
    rows = [replicate(design, run) for run in trange(1, design.runs + 1, disable=None, leave=False)]
    columns = dict(zip(Replication._fields, map(np.array, zip(*rows, strict=True)), strict=True))
    write_columns(out / "replications.csv", {"run": range(1, design.runs + 1), **columns})
    _save_settings(design, {}, out)

    figure, axes = new_figure(1, 3, size=(11, 3.2), sharey=True)
    for panel, (key, (label, _, least, median)) in zip(axes, _PUBLISHED.items(), strict=False):
        values = columns[key][np.isfinite(columns[key])]
        panel.ecdf(values, label="these runs")
        panel.plot([least, median], [0, 0.5], "o", clip_on=False, label="the paper's figures")
        panel.set(xlabel=f"Equation {label}", xscale="log")
    axes[0].set(ylabel="Share of replications at or below")
    axes[0].legend(frameon=False, loc="lower right")
    save_both(figure, out / "bounds")

    names = "equation", "failures", "least", "paper's least", "median", "paper's median"
    table = [
        (label, int((values < limit).sum()), values.min(), least, np.median(values), median)
        for key, (label, limit, least, median) in _PUBLISHED.items()
        for values in [columns[key]]
    ]
    by_column: Columns = dict(zip(names, zip(*table, strict=True), strict=True))
    return [counted(design.runs, "replication"), text_table(by_column, style=".4g")]


def _save_settings(settings: Struct, changes: Mapping[str, Any], out: Path) -> None:
    """A file that repeats the experiment from anywhere."""
    complete = {key: v for key, v in msgspec.to_builtins(settings).items() if v is not None}
    write_text(out / "experiment.toml", tomli_w.dumps(complete | dict(changes)))
