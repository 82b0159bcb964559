"""The tables of a replay. docs/participants.md describes their columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from breeder.analysis.participants.likelihood import Likelihoods, too_close
from breeder.analysis.participants.sessions import Session
from breeder.experiment.schedule import NOBODY


def participant_row(session: Session, fitted: Likelihoods, at: int) -> dict[str, Any]:
    options = [len(trial.shown) for trial in session.trials if trial.response != NOBODY]
    return {
        "responses": len(options),
        "lapse": fitted.lapse,
        "log_likelihood": fitted.each[at],
        "chance": -float(np.log(options).sum()),
        "monte_carlo_error": fitted.errors[at],
    }


def trial_rows(session: Session, chances: list[list[float]]) -> list[dict[str, Any]]:
    rows = []
    for (number, shown, response, teaches, _), own in zip(session.trials, chances, strict=True):
        answered = response != NOBODY
        rows.append(
            {
                "trial": int(number) if number % 1 == 0 else number,
                "winner": shown[0],
                "loser": " / ".join(shown[1:]),
                "feedback": int(teaches),
                "response": shown[response] if answered else "",
                "correct": int(response == 0) if answered else None,
                "p_winner": own[0] if len(shown) > 1 else None,
                "p_response": own[response] if answered else None,
            }
        )
    return rows


def ranked(participants: pd.DataFrame, fits: Mapping[str, Likelihoods]) -> pd.DataFrame:
    """A row a condition, the likeliest first, with the error of its gap over participants."""
    totals = {"responses": "sum", "lapse": "first", "log_likelihood": "sum", "chance": "sum"}
    ranking = participants.groupby("condition").agg(totals).loc[list(fits)]
    each = participants.pivot_table("log_likelihood", "participant", "condition")
    gaps = each.sub(each[ranking.index[0]], axis=0)
    ranking["difference"], ranking["standard_error"] = gaps.sum(), gaps.sem() * len(gaps)
    ranking["monte_carlo_error"] = [fitted.error for fitted in fits.values()]
    ranking["runs"] = participants.groupby("condition")["runs"].max()
    behind = [name for _, name in too_close(fits)]
    # The best possible rank: one place higher for each condition ahead that is too close to call.
    ranking["rank"] = [place - behind.count(name) for place, name in enumerate(fits, 1)]
    return ranking.reset_index()
