"""A replay in a few lines of text, and in one figure."""

import pandas as pd
from matplotlib.figure import Figure

from breeder.figures import PALETTE, literal, new_figure
from breeder.wording import aligned, counted

MOST_BLOCKS = 20
_DASHES = ["-", "--", ":", "-."]


def summarise(name: str, ranking: pd.DataFrame, fits: pd.DataFrame, is_fitted: bool) -> str:
    best, participants = ranking.iloc[0], fits["participant"].nunique()
    heading = f"{name}: {counted(best.responses, 'response')} from "
    heading += counted(participants, "participant")
    if not best.responses:
        return f"{heading}\n\nWith no responses, there are predictions but no likelihoods.\n"
    rows = [["rank", "log-likelihood", "MC error", "behind the best", "lapse", "runs", "condition"]]
    for place, row in enumerate(ranking.itertuples()):
        error = "" if pd.isna(row.standard_error) else f" ± {row.standard_error:.1f}"
        gap = f"{abs(row.difference):.1f}{error}" if place else ""
        figures = [f"{row.log_likelihood:.1f}", f"{row.monte_carlo_error:.1f}", gap]
        rows.append([str(row.rank), *figures, f"{row.lapse:.3f}", str(row.runs), row.condition])
    rows.append(["", f"{best.chance:.1f}", "", "", "", "", "guessing"])
    lines = [heading, "", aligned(rows, "rrrrrrl"), ""]
    level = ranking[ranking["rank"] <= ranking.index]
    lines += [f"Too close to call: {name} may belong higher." for name in level["condition"]]
    if len(ranking) > 1 and level.empty:
        lines.append("The ranking holds: it is clear of the Monte Carlo (MC) error.")
    elif len(level) and ranking["monte_carlo_error"].any():
        lines.append("A higher --runs lowers the Monte Carlo (MC) error.")
    notes = ["Higher is better."]
    notes += ["± is a standard error over participants."] * (len(ranking) > 1 < participants)
    notes += ["Each lapse rate is fitted."] * is_fitted
    return "\n".join([*lines, " ".join(notes)]) + "\n"


def plot_predictions(predictions: pd.DataFrame) -> Figure:
    """The share of right answers by block of trials, beside each condition's prediction."""
    position = predictions.groupby(["condition", "participant"]).cumcount() + 1
    length = -(-position.max() // MOST_BLOCKS)
    trials = predictions.assign(position=position, block=(position - 1) // length)
    trials = trials.astype({"correct": float, "p_winner": float}).dropna(subset="p_winner")
    conditions = list(trials.groupby("condition", sort=False))
    figure, axes = new_figure(size=(7, 4 + 0.1 * len(conditions)))
    for number, (name, own) in enumerate(conditions):
        means = own.groupby("block")[["position", "correct", "p_winner"]].mean()
        if not number and means["correct"].notna().any():
            axes.plot(means["position"], means["correct"], "o", color="black", label="participants")
        dashes = _DASHES[number // len(PALETTE) % len(_DASHES)]
        style = {"linestyle": dashes, "marker": ".", "color": PALETTE[number % len(PALETTE)]}
        axes.plot(means["position"], means["p_winner"], label=literal(name), **style)
    axes.set(xlabel="Trial", ylabel="P(right)", ylim=(-0.03, 1.03))
    if conditions:
        figure.legend(loc="outside lower center", frameon=False, ncols=2)
    return figure
