"""Jobs on tableaux, which have real-valued weights and no trees."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Unpack

import msgspec
import numpy as np
import tomli_w
from msgspec import Meta, Struct

from breeder.document import Block, Document, Paragraph, Table
from breeder.evolution.history import npz_bytes
from breeder.experiment import documents
from breeder.experiment.documents import convert
from breeder.maxent.fitting import Fit, fit
from breeder.maxent.formats.parameters import read_order
from breeder.maxent.formats.reading import read_tableaux
from breeder.maxent.learning import Learner
from breeder.maxent.priors import Prior
from breeder.maxent.saving import save_trajectories
from breeder.maxent.tableaux import Columns, Tableaux
from breeder.maxent.trajectory import Trajectory
from breeder.runs import layout
from breeder.runs.folder import Folder
from breeder.runs.job import Checkpoint, Job, Options, carry_out, digests_of
from breeder.runs.layout import Files
from breeder.wording import counted
from phonology import read_chart
from phonology.errors import InputError
from phonology.tables import write_columns

_Numbers = float | tuple[float, ...] | dict[str, float]
_Count = Annotated[int, Meta(ge=1)]

REPLICATIONS_A_RUN = 100
_ARRAYS = "arrays.npz"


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


class TableauxSettings(LearnerSettings, frozen=True, kw_only=True):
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


def run_on_tableaux(
    experiment: str | Path,
    out: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    **options: Unpack[Options],
) -> str:
    """Run an experiment of the kind "tableaux" or "bounds", and return its summary.

    Parameters
    ----------
    experiment, out, settings, **options
        As in `breeder.run`, which takes such files too.
    """
    job = job_on_tableaux(documents.find(experiment), settings or {})
    return str(carry_out(job, out, **options))


def job_on_tableaux(path: Path, settings: Mapping[str, Any]) -> Job:
    document = documents.merged(documents.read_document(path), settings)
    if document.get("kind") not in ("tableaux", "bounds"):
        raise InputError(f"kind must be 'tableaux' or 'bounds', not {document.get('kind')!r}.")
    job = _BoundsJob(document) if document["kind"] == "bounds" else _job_of(document, path.parent)
    job.name, job.inputs = path.stem, [path, *job.inputs]
    return job


class TrajectoryJob(Job):
    """Gradual learners on some tableaux. A run here is all the runs of one learner.

    `schedule` has the keywords of `Learner.learn`, and `files` the inputs by what they hold.
    """

    kind, keeps_runs = "tableaux", False
    outputs = (*(f"trajectory.{end}" for end in ("csv", "png", "pdf", "svg")), *layout.SUMMARIES)
    description = ""

    def __init__(
        self,
        tableaux: Tableaux,
        learners: Mapping[str, Learner],
        schedule: dict[str, Any],
        files: Mapping[str, str | None],
    ) -> None:
        self.tableaux, self.learners, self.schedule = tableaux, learners, schedule
        paths = {f"the {key}": Path(name) for key, name in files.items() if name}
        self.runs, self.inputs, self.sources = len(learners), [*paths.values()], digests_of(paths)

    def run(self, number: int, checkpoint: Checkpoint) -> Files:
        made = list(self.learners.values())[number - 1].learn(self.tableaux, **self.schedule)
        arrays = {name: getattr(made, name) for name in ("steps", "weights", "errors")}
        return {_ARRAYS: npz_bytes(arrays | {"counts": made.tableaux.counts})}

    def summarise(self, folder: Folder, draft: Path) -> None:
        trajectories, blocks = {}, list[Block]([Paragraph(str(self.tableaux))])
        for (name, learner), saved in zip(self.learners.items(), _runs(self, folder), strict=True):
            tableaux, optimum = self.tableaux.with_counts(saved.pop("counts")), None
            trajectories[name] = Trajectory(tableaux, **saved)
            if learner.prior.on(tableaux).applies.any():
                seed = self.schedule["seed"]
                optimum = fit(tableaux, learner.prior, negative=learner.negative, seed=seed)
            blocks += _ending(name, trajectories[name], optimum)
        save_trajectories(trajectories, draft)
        Document(self.description, blocks).save(draft)


def _ending(name: str, trajectory: Trajectory, optimum: Fit | None) -> list[Block]:
    """Where a learner ended, beside the optimum if that is given."""
    tableaux, traced, runs = trajectory.tableaux, trajectory.traced, len(trajectory.weights)
    weights: Columns = {"constraint": tableaux.constraints, "weight": trajectory.final}
    passed = trajectory.probabilities > 0.5
    outputs: Columns = {
        "output": [tableaux.describe(output) for output in traced],
        "above 0.5 at step": [trajectory.steps[c.argmax()] if c.any() else None for c in passed.T],
        "probability": trajectory.probabilities[-1],
    }
    if optimum is not None:
        weights["at the optimum"] = optimum.weights
        outputs["at the optimum"] = optimum.probabilities[traced]
    title = f"{name}: after {counted(trajectory.steps[-1], 'step')}"
    if runs > 1:
        title += f", mean of {runs} runs"
    tables = (Table.of_columns(each, formats="z.4f", most=None) for each in (weights, outputs))
    return [Paragraph(title), *tables]


def _job_of(document: dict[str, Any], base: Path) -> Job:
    settings = convert(document, TableauxSettings, "Settings")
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
    shared = {key: document[key] for key in LearnerSettings.__struct_fields__ if key in document}
    learners = {
        name: convert(shared | own, LearnerSettings, "Settings").learner()
        for name, own in (document.get("learners") or {settings.rule: {}}).items()
    }
    schedule = {key: getattr(settings, key) for key in ("steps", "runs", "seed", "every")}
    schedule["order"] = read_order(paths["order"], tableaux) if settings.order else None
    job = TrajectoryJob(tableaux, learners, schedule, paths)
    job.description = settings.description
    _define(job, settings, paths | {"learners": document.get("learners", {})})
    return job


class _BoundsJob(Job):
    """Section 4.3 of Moreton (2019). A run here is some of its replications."""

    kind, keeps_runs = "bounds", False
    outputs = ("replications.csv", "bounds.png", "bounds.pdf", "bounds.svg", *layout.SUMMARIES)

    def __init__(self, document: dict[str, Any]) -> None:
        from breeder.maxent.convergence_check import Ranges  # which needs scipy.optimize

        self.design = convert(document, Ranges, "Settings")
        self.runs = math.ceil(self.design.runs / REPLICATIONS_A_RUN)
        _define(self, self.design, {})

    def run(self, number: int, checkpoint: Checkpoint) -> Files:
        from breeder.maxent.convergence_check import Replication, replicate

        numbers = range(1, self.design.runs + 1)[(number - 1) * REPLICATIONS_A_RUN :]
        rows = [replicate(self.design, each) for each in numbers[:REPLICATIONS_A_RUN]]
        columns = map(np.array, zip(*rows, strict=True))
        return {_ARRAYS: npz_bytes(dict(zip(Replication._fields, columns, strict=True)))}

    def summarise(self, folder: Folder, draft: Path) -> None:
        from breeder.figures import save_copies
        from breeder.maxent.convergence_check import margin_table, plot_margins

        parts, count = _runs(self, folder), self.design.runs
        columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        write_columns(draft / "replications.csv", {"run": range(1, count + 1), **columns})
        save_copies(plot_margins(columns), draft / "bounds")
        blocks = Paragraph(counted(count, "replication")), margin_table(columns)
        Document(self.design.description, blocks).save(draft)


def _define(job: Job, settings: Struct, changes: Mapping[str, Any]) -> None:
    """Give a job a file that repeats it from anywhere."""
    complete = {key: v for key, v in msgspec.to_builtins(settings).items() if v is not None}
    complete |= changes
    job.settings = documents.flattened(complete)
    job.definition = {layout.SETTINGS: tomli_w.dumps(complete).encode()}


def _runs(job: Job, folder: Folder) -> list[dict[str, Any]]:
    found = []
    for number in range(1, job.runs + 1):
        with np.load(folder.path / job.run_name(number) / _ARRAYS) as arrays:
            found.append(dict(arrays))
    return found
