"""A comparison in words: its measures, which condition leads on each, and how surely."""

import textwrap
from collections.abc import Iterable, Mapping

import pandas as pd

from breeder.analysis.comparison.measures import Levels, Measure, mean_gap, shown
from breeder.runs.layout import DIGITS
from breeder.runs.statistics import paired_p
from breeder.wording import aligned, listed

ALPHA = 0.05
MOST_DIFFERENCES, MOST_LEADERS = 24, 3

_METHOD = (
    "Brackets hold 95% intervals. Runs are paired by number, and so by seed. p is from a two-sided "
    "paired t test, or from the exact sign test where all the pairs that differ do so by the same "
    "amount (McNemar's test, for success). A lead is clear if p < 0.05 against every other "
    "condition, and the closest rival is the one with the largest p. The paired differences are "
    "not corrected for multiple comparisons."
)


def summarise(
    title: str, levels: Levels, table: pd.DataFrame, runs: pd.DataFrame, differences: pd.DataFrame
) -> str:
    """The frames are a comparison's `table()`, its `runs()`, and what differences.csv holds."""
    measures = shown(table)
    paired = [each for each in measures if each.name in set(differences["measure"])]
    parts = [
        title,
        _measures(levels, table, measures),
        _bullets("Which condition leads:", (_lead(runs, each) for each in paired if each.better)),
        *(
            _differences(factor, levels, rows, paired)
            for factor, rows in differences.groupby("factor", sort=False)
        ),
        _bullets("The measures:", (f"{each.title}: {each.meaning}" for each in measures)),
        textwrap.fill(_METHOD, 100),
    ]
    if outgrown := table["outgrown"].sum():
        parts.append(f"{outgrown} of the runs ended early, at the limit of their population.")
    return "\n\n".join(filter(None, parts)) + "\n"


def _measures(levels: Levels, table: pd.DataFrame, measures: list[Measure]) -> str:
    columns = [
        [factor, *(each[factor] for each in levels.values())]
        for factor in next(iter(levels.values()))
    ]
    columns.append(["Runs", *map(str, table["runs"])])
    for measure in measures:
        figures = table[[measure.name, f"{measure.name}_low", f"{measure.name}_high"]].to_numpy()
        columns.append([measure.title, *(_with_interval(row, measure) for row in figures)])
    return aligned(zip(*columns, strict=True), "l" * len(columns))


def _lead(runs: pd.DataFrame, measure: Measure) -> str:
    values = runs.pivot(index="run", columns="condition", values=measure.of_a_run)
    scores = measure.better * values[runs["condition"].unique()]
    means = scores.mean().dropna().round(DIGITS)
    leaders = list(means.index[means == means.max()])
    best = format(measure.better * means.max(), f"z.{measure.digits}f")
    if len(leaders) == len(means):
        return f"{measure.title}: none leads. All have {best}."
    gaps = {rival: scores[leaders[0]] - scores[rival] for rival in means.index.drop(leaders)}
    # With unequal numbers of runs, a leader can be behind in those that are paired.
    p = {rival: paired_p(gap) if gap.mean() > 0 else 1.0 for rival, gap in gaps.items()}
    rival = max(p, key=lambda name: (p[name], means[name]))
    others = len(leaders) - MOST_LEADERS
    names = listed(leaders[:MOST_LEADERS] + [f"{others} more"] * (others > 0))
    is_shared = len(leaders) > 1
    verdict = "and the lead is clear" if p[rival] < ALPHA else "but that could be chance"
    closest = f"The closest rival, {rival}," if len(p) > 1 else rival
    gap = _with_interval(mean_gap(gaps[rival], measure.of_a_run), measure)
    surety = "p < 0.001" if p[rival] < 0.001 else f"p = {p[rival]:.3f}"
    return (
        f"{measure.title}: {names} {'share the lead' if is_shared else 'leads'} with {best}, "
        f"{verdict}. {closest} is {gap} behind{' the first' * is_shared} ({surety})."
    )


def _differences(factor: str, levels: Levels, rows: pd.DataFrame, measures: list[Measure]) -> str:
    conditions = list(rows["condition"].unique())
    cells = rows.set_index(["condition", "measure"])[["difference", "low", "high"]]
    first: Mapping[str, str] = next(iter(levels.values()))
    lines = [[*first, *(each.title for each in measures)]]
    for name in conditions[:MOST_DIFFERENCES]:
        figures = (_with_interval(cells.loc[name, each.name], each) for each in measures)
        lines.append([*levels[name].values(), *figures])
    title = f"Paired differences: each condition minus the one with {factor}={first[factor]}"
    if len(conditions) > MOST_DIFFERENCES:
        title += f" (the first {MOST_DIFFERENCES} of {len(conditions)} in differences.csv)"
    return f"{title}:\n{aligned(lines, 'l' * len(lines[0]))}"


def _with_interval(estimate: Iterable[float], measure: Measure) -> str:
    """Runs that all agree have no spread, from which an interval could be had."""
    _, low, high = figures = list(estimate)
    texts = ["-" if pd.isna(each) else f"{each:z.{measure.digits}f}" for each in figures]
    return "{} ({}, {})".format(*texts) if low < high else texts[0]


def _bullets(title: str, items: Iterable[str]) -> str:
    lines = [
        textwrap.fill(item, 100, initial_indent="- ", subsequent_indent="  ") for item in items
    ]
    return "\n".join([title, *lines]) if lines else ""
