"""`breeder replay`: learners against people, trial by trial."""

from pathlib import Path
from typing import Any

import click

import breeder
from breeder.cli.options import overrides


@click.command()
@click.argument("table")
@click.option("--experiment", help="An experiment whose learner settings and chart to use.")
@click.option("--out", type=click.Path(), help="The folder for the results [results/NAME-replay].")
@click.option(
    "--vary", metavar="KEY=A,B,...", multiple=True, help="Values of a setting, or preset, to rank."
)
@click.option("--set", "assignments", metavar="KEY=VALUE", multiple=True, help="Change a setting.")
@click.option("--preset", metavar="NAME", help="Settings to apply first, such as explore.")
@click.option("--lapse", type=float, help="The share of responses that are guesses [fitted].")
@click.option("--runs", type=int, help="How many learners to simulate for each participant [200].")
@click.option("--seed", type=int, help="The seed from which each run's own derives.")
@click.option("--jobs", default=1, help="Worker processes. -1 is one for each core.")
@click.option("--overwrite", is_flag=True, help="Replace the results in the folder.")
@click.option("--quiet", is_flag=True, help="Show no progress.")
def replay(table: str, out: str | None, vary: tuple[str, ...], **options: Any) -> None:
    """Replay participants' trials, and find how likely a learner makes their responses.

    TABLE has a row a trial, with the columns participant, winner, loser, and response or correct.

    \b
    Example:
      breeder replay responses.csv --vary learner=breeder,maxent
    """
    from breeder.analysis.comparison.conditions import read_factors

    folder = Path(out or Path("results", f"{Path(table).stem}-replay"))
    given = {name: options.pop(name) for name in ("runs", "seed")}
    options["settings"] = overrides(options.pop("assignments"), **given)
    options["progress"] = not options.pop("quiet")
    breeder.replay_participants(table, folder, read_factors(vary), **options)
    click.echo((folder / "summary.txt").read_text(encoding="utf-8"))
    click.echo(f"Tables and a figure are in {folder}")
