"""A comparison in words: its measures, which condition leads on each, and how surely."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from breeder.analysis.comparison.measures import Levels, Measure, mean_gap
from breeder.document import Block, Bullets, Paragraph, Table
from breeder.runs.layout import DIGITS
from breeder.runs.statistics import paired_p
from breeder.wording import listed

ALPHA = 0.05
MOST_DIFFERENCES, MOST_LEADERS = 24, 3

_METHOD = (
    "Brackets hold 95% intervals. Runs are paired by number, and so by seed. p is from a two-sided "
    "paired t test, or from the exact sign test where all the pairs that differ do so by the same "
    "amount (McNemar's test, for success). A lead is clear if p < 0.05 against every other "
    "condition, and the closest rival is the one with the largest p. The paired differences are "
    "not corrected for multiple comparisons."
)


def summary_blocks(
    levels: Levels,
    measures: list[Measure],
    table: pd.DataFrame,
    runs: pd.DataFrame,
    differences: pd.DataFrame,
) -> Iterator[Block]:
    """The frames are a comparison's `table()`, its `runs()`, and what differences.csv holds."""
    paired = [each for each in measures if each.name in set(differences["measure"])]
    factors = list(next(iter(levels.values())))
    rows = [
        [*own.values(), row["runs"]]
        + [_with_interval(row[[m.name, f"{m.name}_low", f"{m.name}_high"]], m) for m in measures]
        for own, (_, row) in zip(levels.values(), table.iterrows(), strict=True)
    ]
    yield Table([*factors, "Runs", *(each.title for each in measures)], rows, most=None)
    if leads := [_lead(runs, each) for each in paired if each.better]:
        yield Bullets(leads, "Which condition leads:")
    for factor, own in differences.groupby("factor", sort=False):
        yield _differences(factor, levels, own, paired)
    if "outgrown" in table and (outgrown := table["outgrown"].sum()):
        yield Paragraph(f"{outgrown} of the runs ended early, at the limit of their population.")


def key_blocks(measures: list[Measure]) -> list[Block]:
    meanings = [f"{each.title}: {each.meaning}" for each in measures]
    return [Bullets(meanings, "The measures:"), Paragraph(_METHOD)]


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
    names = listed([*leaders[:MOST_LEADERS], f"{others} more"] if others > 0 else leaders)
    is_shared = len(leaders) > 1
    verdict = "and the lead is clear" if p[rival] < ALPHA else "but that could be chance"
    closest = f"The closest rival, {rival}," if len(p) > 1 else rival
    gap = _with_interval(mean_gap(gaps[rival], measure.of_a_run), measure)
    surety = "p < 0.001" if p[rival] < 0.001 else f"p = {p[rival]:.3f}"
    return (
        f"{measure.title}: {names} {'share the lead' if is_shared else 'leads'} with {best}, "
        f"{verdict}. {closest} is {gap} behind{' the first' if is_shared else ''} ({surety})."
    )


def _differences(factor: str, levels: Levels, rows: pd.DataFrame, measures: list[Measure]) -> Table:
    cells = rows.set_index(["condition", "measure"])[["difference", "low", "high"]]
    first: Mapping[str, str] = next(iter(levels.values()))
    lines = [
        [*levels[name].values(), *(_with_interval(cells.loc[name, m.name], m) for m in measures)]
        for name in rows["condition"].unique()
    ]
    caption = f"Paired differences: each condition minus the one with {factor}={first[factor]}:"
    return Table(
        [*first, *(each.title for each in measures)], lines, caption, most=MOST_DIFFERENCES
    )


def _with_interval(estimate: Iterable[float], measure: Measure) -> str:
    """Runs that all agree have no spread, from which an interval could be had."""
    _, low, high = figures = list(estimate)
    texts = ["-" if pd.isna(each) else f"{each:z.{measure.digits}f}" for each in figures]
    return "{} ({}, {})".format(*texts) if low < high else texts[0]
