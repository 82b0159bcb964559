"""An experiment, read and checked whole before anything runs."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from breeder.experiment import documents
from breeder.experiment.measures import Measures
from breeder.experiment.near_misses import with_near_misses
from breeder.experiment.schedule import Stage, Trials, draw, joined
from breeder.experiment.settings import EVERY_TREE, ONLY_GIVEN, Settings
from breeder.experiment.starting import with_starting_constraints
from breeder.experiment.stimuli import TEST, Stimulus, chart_of, gather, phase_name
from breeder.experiment.task import Task
from breeder.experiment.trial_sequence import TrialSequence
from phonology.collector import collector_paused
from phonology.errors import InputError, located, suggestion
from phonology.features.chart import Chart
from phonology.features.chart_files import read_chart
from phonology.features.ipa import IPA, IpaChart
from phonology.tables import TableSource, is_path
from phonology.trees.parser import parse

PATH_SETTINGS = ("stimuli", "test.stimuli", "features", "bias", "maxent.constraints")
IN_MEMORY = Path("table")  # stands for the file of an experiment that has none


class Experiment:
    """Settings with the stimuli and the chart that they name.

    Parameters
    ----------
    path, settings, stimuli, chart
        Its file, and what `load` reads from that. Call `load` rather than building one of these.
    """

    def __init__(
        self, path: Path, settings: Settings, stimuli: Sequence[Stimulus], chart: Chart = IPA
    ) -> None:
        self.name, self.folder = path.stem, path.parent.resolve()
        self.chart = chart
        _check_notation(settings, chart, path)
        # What a learner works out once for all the runs. It goes to the workers with the rest.
        self.prepared: dict[str, Any] = {}
        self.stages = _stages(settings, stimuli, str(path))
        stimuli = with_near_misses(stimuli, settings.made, chart)
        self.task = Task(stimuli, [stage.name for stage in self.stages], chart, settings.made)
        self.settings = with_starting_constraints(
            settings, self.task.training_words, chart, path.parent
        )

    @cached_property
    def measures(self) -> Measures:
        return Measures(self.task, self.settings.choices)

    def stages_of(self, trials: int) -> list[Stage]:
        """The phases, had the setting `trials` been this."""
        settings = documents.changed(self.settings, {"trials": trials})
        return _stages(settings, self.task.stimuli, self.name)

    def trials(self, seed: int, stages: Sequence[Stage] | None = None) -> Trials:
        """The trials of the run with this seed."""
        choices, noise = self.settings.choices, self.settings.noise
        rng = np.random.default_rng(seed)
        with located(self.name):
            return joined([draw(self.task, s, choices, noise, rng) for s in stages or self.stages])

    def sequence(self, seed: int, trials: Trials | None = None) -> TrialSequence:
        """The seed's trials, or given ones, before any is presented."""
        return TrialSequence(self.task, self.measures, trials or self.trials(seed))

    def seed_of(self, run: int) -> int:
        """The seed of one of the runs, which are numbered from 1."""
        return run_seed(self.settings.seed, run)


def run_seed(seed: int, run: int) -> int:
    """Eleven digits at most, which a spreadsheet shows whole."""
    return int(np.random.SeedSequence([seed, run]).generate_state(1, np.uint64)[0]) >> 28


@collector_paused()
def load(
    experiment: TableSource | Experiment,
    settings: Mapping[str, Any] | None = None,
    preset: str | None = None,
) -> Experiment:
    """A bundled experiment, a TOML file or a stimulus table. `settings` override a preset.

    Parameters
    ----------
    experiment
        Its name or path, or stimuli as a data frame or rows. An `Experiment` is returned as it is.
    settings, preset
        As in `breeder.run`.

    Examples
    --------
    >>> load("voicing", {"mutation.gain": 0.2}).settings.mutation.gain
    0.2
    """
    if isinstance(experiment, Experiment):
        if settings or preset:
            raise InputError("An Experiment has its settings already. Pass them to breeder.load.")
        return experiment
    path, table = (documents.find(experiment), None) if is_path(experiment) else (None, experiment)
    given = settings.get("stimuli") if isinstance(settings, Mapping) else None
    if isinstance(given, Iterable) and not is_path(given):
        settings, table = {**(settings or {}), "stimuli": None}, given
    chosen, chart = read_settings(path, settings, preset)
    path = path or IN_MEMORY
    stimuli = gather(chosen, path, chart, table)
    return Experiment(path, chosen, stimuli, chart_of(stimuli, chosen, chart))


def read_settings(
    path: Path | None, settings: Mapping[str, Any] | None = None, preset: str | None = None
) -> tuple[Settings, Chart]:
    """The settings of a file, under a preset and some overrides, and the chart that they name."""
    document, path = documents.read_document(path) if path else {}, path or IN_MEMORY
    if "kind" in document:
        raise InputError(f"{path} is an experiment on {document['kind']}, not on stimuli.")
    documents.convert(document, Settings, path)
    document = documents.merged(document, documents.read_preset(preset) if preset else {})
    overrides = _from_here(documents.flattened(settings or {}), path.parent)
    chosen = documents.convert(documents.merged(document, overrides), Settings, "Settings")
    if chosen.learner == "maxent" and chosen.maxent.batch:
        chosen = msgspec.structs.replace(chosen, runs=1)
    if chosen.features is not None:
        chart = read_chart(path.parent / chosen.features, chosen.geometry)
    else:
        with located(f"{path}, geometry"):
            chart = IpaChart(chosen.geometry) if chosen.geometry else IPA
    return chosen, chart.with_hierarchy(chosen.hierarchy) if chosen.hierarchy else chart


def _check_notation(settings: Settings, chart: Chart, path: Path) -> None:
    trees = [(f"constraint {n}", start.tree) for n, start in enumerate(settings.constraint, 1)]
    if not isinstance(settings.innate, str):
        trees += [("innate", text) for text in settings.innate]
    trees += [("limits.restrictions", text) for text in settings.limits.restrictions or ()]
    for key, text in trees:
        with located(f"{path}, {key}"):
            parse(text, chart)
    with located(f"{path}, limits.features"):
        for name in () if isinstance(features := settings.limits.features, str) else features:
            chart.geometry.index(name)


def _from_here(overrides: documents.Document, folder: Path) -> documents.Document:
    """A path that is typed is taken from the working folder, or else from the experiment's."""
    typed = {key: overrides[key] for key in PATH_SETTINGS if key in overrides}
    return overrides | {
        key: str(Path(path).absolute())
        for key, path in typed.items()
        if isinstance(path, str | PathLike) and path not in (EVERY_TREE, ONLY_GIVEN)
        if isinstance(path, PathLike) or Path(path).exists() or not (folder / path).exists()
    }


def _stages(settings: Settings, stimuli: Sequence[Stimulus], name: str) -> list[Stage]:
    """The phases in the order of the settings, or else in that of the stimuli."""
    found: dict[str, Stimulus] = {}  # the first row of each
    for row in stimuli:
        if row.phase != TEST:
            found.setdefault(row.phase, row)
    if not found:
        raise InputError(f"{name}: there are no stimuli to train on. Give stimuli, or winners.")
    if not settings.phase:
        return [Stage(phase, settings.trials, settings.order) for phase in found]
    stages = [
        Stage(phase_name(own.name), own.trials or settings.trials, own.order or settings.order)
        for own in settings.phase
    ]
    listed = [stage.name for stage in stages]
    for phase in listed:
        if phase not in found or listed.count(phase) > 1:
            fault = "is listed twice" if phase in found else "has no stimuli to train on"
            raise InputError(f"{name}: the phase {phase!r} {fault}.")
    for phase, row in found.items():
        if phase not in listed:
            hint = suggestion(phase, listed)
            raise InputError(f"{row.place}: {row.word!r} is in none of the listed phases. {hint}")
    return stages
