"""A replay in a few lines of text, and in one figure."""

import pandas as pd
from matplotlib.figure import Figure

from breeder.figures import PALETTE, literal, new_figure
from breeder.wording import aligned, counted

MOST_BLOCKS = 20
LEAST_SUPPORT = 3
_DASHES = ["-", "--", ":", "-."]


def summarise(name: str, ranking: pd.DataFrame, fits: pd.DataFrame, is_fitted: bool) -> str:
    best, participants = ranking.iloc[0], fits["participant"].nunique()
    heading = f"{name}: {counted(best.responses, 'response')} from "
    heading += counted(participants, "participant")
    if not best.responses:
        return f"{heading}\n\nWith no responses, there are predictions but no likelihoods.\n"
    rows = [["log-likelihood", "behind the best", "lapse", "condition"]]
    for rank, row in enumerate(ranking.itertuples()):
        error = "" if pd.isna(row.standard_error) else f" ± {row.standard_error:.1f}"
        gap = f"{abs(row.difference):.1f}{error}" if rank else ""
        rows.append([f"{row.log_likelihood:.1f}", gap, f"{row.lapse:.3f}", row.condition])
    lines = [heading, "", aligned([*rows, [f"{best.chance:.1f}", "", "", "guessing"]], "rrrl")]
    notes = ["Higher is better."]
    notes += ["± is a standard error over participants."] * (len(ranking) > 1 < participants)
    notes += ["Each lapse rate is fitted."] * is_fitted
    lines += ["", " ".join(notes)]
    for condition, count in (
        fits[fits["support"] < LEAST_SUPPORT].groupby("condition").size().items()
    ):
        lines.append(
            f"{condition}: for {count} of the participants hardly any run fitted at some point, so "
            "the figure may be too low. Raise --runs."
        )
    return "\n".join(lines) + "\n"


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
