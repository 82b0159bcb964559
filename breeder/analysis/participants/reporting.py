"""A replay as a document, and in one figure."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure
from scipy.special import stdtrit

from breeder.document import Document, Paragraph, Table
from breeder.document.blocks import NUMBER, TEXT
from breeder.figures import line_style, literal, new_figure
from breeder.wording import counted, listed

ALPHA = 0.05
MOST_BLOCKS = 20


def replay_document(
    name: str, ranking: pd.DataFrame, participants: int, is_fitted: bool
) -> Document:
    best = ranking.iloc[0]
    title = f"{name}: {counted(best.responses, 'response')} from "
    title += counted(participants, "participant")
    if not best.responses:
        note = "With no responses, there are predictions but no likelihoods."
        return Document(title, [Paragraph(note)])
    rows: list[list[object]] = []
    for place, row in enumerate(ranking.itertuples()):
        error = "" if pd.isna(row.standard_error) else f" ± {row.standard_error:.1f}"
        gap = f"{abs(row.difference):.1f}{error}" if place else ""
        figures = [row.log_likelihood, row.monte_carlo_error, gap, row.lapse, row.runs]
        rows.append([row.rank, *figures, row.condition])
    rows.append([None, best.chance, None, "", None, None, "guessing"])
    header = ["rank", "log-likelihood", "MC error", "behind the best", "lapse", "runs", "condition"]
    formats = {"log-likelihood": ".1f", "MC error": ".1f", "lapse": ".3f"}
    kinds = [TEXT if name == "condition" else NUMBER for name in header]
    notes = ["Higher is better."]
    if len(ranking) > 1 and participants > 1:
        notes.append("± is a standard error over participants.")
    if is_fitted:
        notes.append("Each lapse rate is fitted.")
    lines = [*_on_the_simulation(ranking), *_on_the_people(ranking, participants), " ".join(notes)]
    table = Table(header, rows, formats=formats, most=None, kinds=kinds)
    return Document(title, [table, Paragraph("\n".join(lines))])


def _on_the_simulation(ranking: pd.DataFrame) -> Iterator[str]:
    level = ranking[ranking["rank"] <= ranking.index]  # those whose rank is above their row's
    yield from (f"Too close to call: {name} may belong higher." for name in level["condition"])
    if len(ranking) > 1 and level.empty:
        yield "The simulation has settled: more runs would not change this order."
    elif len(level) and ranking["monte_carlo_error"].any():
        yield "A higher --runs lowers the Monte Carlo (MC) error."


def _on_the_people(ranking: pd.DataFrame, participants: int) -> Iterator[str]:
    """Whether the best would be the best for other people: a paired t test against each rival."""
    best, rivals = ranking.iloc[0], ranking.iloc[1:]
    if rivals.empty:
        return
    if participants == 1:
        yield "One participant cannot show whether others would give the same order."
        return
    margin = stdtrit(participants - 1, 1 - ALPHA / 2) * rivals["standard_error"]
    # A rival is not beaten if its gap is within the margin, or might close with more runs.
    is_open = (rivals["difference"].abs() <= margin) | (rivals["rank"] == 1)
    if is_open.any():
        names = listed(rivals["condition"][is_open])
        yield f"These participants do not show that {best.condition} is better than {names}."
    else:
        yield f"Across participants, {best.condition} is better than each other one (p < {ALPHA})."


def plot_predictions(predictions: pd.DataFrame) -> Figure:
    """The share of right answers by block of trials, beside each condition's prediction."""
    position = predictions.groupby(["condition", "participant"]).cumcount() + 1
    length = math.ceil(position.max() / MOST_BLOCKS)
    trials = predictions.assign(position=position, block=(position - 1) // length)
    trials = trials.astype({"correct": float, "p_winner": float}).dropna(subset="p_winner")
    conditions = list(trials.groupby("condition", sort=False))
    figure, axes = new_figure(size=(7, 4 + 0.1 * len(conditions)))
    for number, (name, own) in enumerate(conditions):
        means = own.groupby("block")[["position", "correct", "p_winner"]].mean()
        if not number and means["correct"].notna().any():
            axes.plot(means["position"], means["correct"], "o", color="black", label="participants")
        style = line_style(number)
        axes.plot(means["position"], means["p_winner"], marker=".", label=literal(name), **style)
    axes.set(xlabel="Trial", ylabel="P(right)", ylim=(-0.03, 1.03))
    if conditions:
        figure.legend(loc="outside lower center", frameon=False, ncols=2)
    return figure
