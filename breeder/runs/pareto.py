"""Single constraints bred for accuracy and for smallness at once, by NSGA-II (Deb et al. 2002)."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
import tomli_w
from deap import algorithms, tools

from breeder.document import Document, Table
from breeder.evolution.packed import seeded
from breeder.evolution.plugin import Toolbox, toolbox
from breeder.experiment import documents
from breeder.experiment.callables import digests_of_code
from breeder.experiment.loading import load, run_seed
from breeder.experiment.schema import Section
from breeder.runs import layout
from breeder.runs.folder import Folder
from breeder.runs.job import Checkpoint, Job
from breeder.runs.on_stimuli import definition, files_named
from breeder.wording import counted
from phonology.errors import InputError
from phonology.tables import read_text, write_columns

DESIGN, TABLE, FIGURES = "pareto.toml", "front.csv", ("front.png", "front.svg")
_FRONT = "front.json"

Point = tuple[int, float]  # size and accuracy


class ParetoDesign(Section, frozen=True, kw_only=True):
    """A file of the kind "pareto". `settings` change those of the `experiment`."""

    kind: str = "pareto"
    description: str = ""
    experiment: str
    runs: Annotated[int, msgspec.Meta(ge=1, le=10_000)] = 5
    seed: Annotated[int, msgspec.Meta(ge=0)] = 0
    generations: Annotated[int, msgspec.Meta(ge=0, le=1_000_000)] = 100
    settings: dict[str, Any] = msgspec.field(default_factory=dict)


def nsga2(box: Toolbox, generations: int) -> list[Any]:
    """The last population. The toolbox's individuals have two objectives: accuracy and size."""

    def evaluated(trees: list[Any]) -> list[Any]:
        found = box.assess(trees)
        for tree, *values in zip(trees, found.accuracy.tolist(), found.size.tolist(), strict=True):
            tree.fitness.values = values
        return trees

    population = evaluated(box.population())
    size = len(population)
    population = tools.selNSGA2(population, size)  # which sets the crowding distances
    for _ in range(generations):
        breeders = tools.selTournamentDCD(population, size - size % 4)
        offspring = algorithms.varAnd(breeders, box, cxpb=hasattr(box, "mate"), mutpb=1)
        # Copies of the front would crowd out the trees that lead to its far end.
        distinct = list(dict.fromkeys(population + evaluated(offspring)))
        population = tools.selNSGA2(distinct + population[len(distinct) :], size)
    return population


def front_of(points: Sequence[Point]) -> list[Point]:
    """The points that no other beats on both size and accuracy, smallest first."""
    front: list[Point] = []
    for size, accuracy in sorted(set(points), key=lambda point: (point[0], -point[1])):
        if not front or accuracy > front[-1][1]:
            front.append((size, accuracy))
    return front


class ParetoJob(Job):
    kind, keeps_runs = "pareto", False
    outputs = (TABLE, *FIGURES, *layout.SUMMARIES)

    def __init__(self, path: Path, settings: Mapping[str, Any], preset: str | None) -> None:
        document = documents.merged(documents.read_document(path), settings)
        self.design = design = documents.convert(document, ParetoDesign, "Settings")
        beside = path.parent / design.experiment
        source = beside if "experiment" not in settings and beside.is_file() else design.experiment
        changes = design.settings | {"fitness_weights": [1.0, -1.0]}
        self.experiment = experiment = load(source, changes, preset)
        if experiment.settings.population < 4:
            raise InputError("NSGA-II needs a population of 4 or more.")
        self.name, self.chart, self.runs = path.stem, experiment.chart, design.runs
        saved = msgspec.to_builtins(design) | {"experiment": layout.SETTINGS, "settings": {}}
        self.definition = definition(experiment) | {DESIGN: tomli_w.dumps(saved).encode()}
        self.settings = documents.flattened(saved | {"settings": design.settings})
        self.sources = digests_of_code(experiment.settings, experiment.folder)
        named = files_named(experiment.settings, experiment.folder, f"{experiment.name}.toml")
        self.inputs = [path, *named]

    def rehearse(self) -> None:
        with seeded(0):
            nsga2(toolbox(self.experiment), 1)

    def run(self, number: int, checkpoint: Checkpoint) -> layout.Files:
        with seeded(run_seed(self.design.seed, number)):
            population = nsga2(toolbox(self.experiment), self.design.generations)
        population.sort(key=lambda tree: -len(str(tree)))  # of equals, the briefest is kept
        trees = {(len(tree), tree.fitness.values[0]): tree for tree in population}
        front = [(*point, str(trees[point])) for point in front_of(list(trees))]
        return {_FRONT: layout.as_json(front)}

    def summarise(self, folder: Folder, draft: Path) -> None:
        fronts, found = [], defaultdict(list)
        for number in range(1, self.runs + 1):
            rows = json.loads(read_text(folder.path / self.run_name(number) / _FRONT))
            fronts.append([(size, accuracy) for size, accuracy, _ in rows])
            for size, accuracy, text in rows:
                found[size, accuracy].append(text)
        front = front_of(list(found))
        columns: dict[str, Any] = {
            "size": [size for size, _ in front],
            "accuracy": [round(accuracy, layout.DIGITS) for _, accuracy in front],
            "runs": [len(found[point]) for point in front],
            "constraint": [min(found[point], key=len) for point in front],
        }
        write_columns(draft / TABLE, columns)
        heading = (
            f"{self.experiment.name}: the most accurate tree of each size, in "
            f"{counted(self.runs, 'run')} of {counted(self.design.generations, 'generation')}"
        )
        table = Table.of_columns(columns, caption=heading, formats="z.4f")
        Document(self.design.description, [table]).save(draft)
        _draw(fronts, front, columns["constraint"], draft)


def _draw(fronts: list[list[Point]], front: list[Point], labels: list[str], folder: Path) -> None:
    from matplotlib.ticker import MaxNLocator

    from breeder.figures import GREY, PALETTE, literal, new_figure, save_figure

    figure, axes = new_figure()
    for number, own in enumerate(fronts):
        label = None if number else "one run"
        axes.step(*zip(*own, strict=True), where="post", color=GREY, lw=0.8, label=label)
    axes.step(*zip(*front, strict=True), "o-", where="post", color=PALETTE[0], label="all runs")
    for point, label in zip(front, labels, strict=True):
        offset = {"xytext": (6, -5), "textcoords": "offset points"}
        axes.annotate(literal(label), point, **offset, va="top", rotation=-30, size=8)
    axes.set(xlabel="Nodes in the tree", ylabel="Accuracy of the tree alone", ylim=(0.4, 1.03))
    axes.set_xlim(0, 1.4 * front[-1][0] + 1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False, loc="lower right")
    save_figure(figure, *(folder / name for name in FIGURES))
