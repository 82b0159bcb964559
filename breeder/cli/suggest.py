"""The command that finds the constraints that an analysis is missing."""

from pathlib import Path
from typing import Any

import click

import breeder
from breeder.cli import tableau_options as shared
from breeder.cli.options import chart_of, check_output


@click.command()
@shared.source
@shared.negative
@shared.seed
@click.option("--jobs", default=1, help="Worker processes. -1 is one for each core.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--out",
    metavar="FILE",
    type=click.Path(dir_okay=False),
    help="Write the tableaux with the new columns, as .csv or .tsv.",
)
@click.option("--overwrite", is_flag=True, help="Replace that file.")
def suggest(out: str | None, overwrite: bool, as_json: bool, **options: Any) -> None:
    """Breed short constraints against what the constraints of TABLEAUX leave unexplained.

    TABLEAUX is in any format that `breeder fit` reads, and its candidates are words: IPA, or the
    symbols of --features.

    \b
    Example:
      breeder suggest wugs.csv --out more.csv && breeder fit more.csv
    """
    check_output(out, *shared.files_of(options).values())
    if out and Path(out).exists() and not overwrite:
        raise click.UsageError(f"{out} already exists. Choose another name, or pass --overwrite.")
    typed = {key: options[key] for key in ("features", "alphabet", "spellings")}
    tableaux = shared.tableaux_of(
        options | ({} if options["constraints"] else dict.fromkeys(typed))
    )
    names = "negative", "seed", "jobs"
    found = breeder.suggest(tableaux, features=chart_of(**typed), **{n: options[n] for n in names})
    click.echo(found.to_json() if as_json else found)
    if out:
        found.save(out)
