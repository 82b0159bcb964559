"""The command that finds the constraints that an analysis is missing."""

from typing import Any

import click

import breeder
from breeder.cli import tableau_options as shared
from breeder.cli.options import chart_of, check_output


@click.command()
@shared.source
@shared.negative
@shared.seed
@click.option(
    "--confine", metavar="textbook|FILE", help="Try only the textbook's constraints, or a file's."
)
@click.option(
    "--set",
    "assignments",
    metavar="KEY=VALUE",
    multiple=True,
    help="Change a setting of the search, as in selection=tournament.",
)
@click.option("--jobs", default=1, help="The most processes to use. The search needs only one.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--out",
    metavar="FILE",
    type=click.Path(dir_okay=False),
    help="Write the tableaux with the new columns, as .csv or .tsv.",
)
@click.option("--overwrite", is_flag=True, help="Replace that file.")
def suggest(
    assignments: tuple[str, ...], confine: str | None, as_json: bool, **options: Any
) -> None:
    """Breed short constraints against what the constraints of TABLEAUX leave unexplained.

    TABLEAUX is in any format that `breeder fit` reads, and its candidates are words: IPA, or the
    symbols of --features.

    \b
    Example:
      breeder suggest wugs.csv --out more.csv && breeder fit more.csv
    """
    from breeder.experiment.documents import read_assignments

    settings = read_assignments(assignments) | ({"confine": confine} if confine else {})
    check_output(options["out"], settings.get("confine"), *shared.files_of(options).values())
    typed = {key: options[key] for key in ("features", "alphabet", "spellings")}
    tableaux = shared.tableaux_of(
        options | ({} if options["constraints"] else dict.fromkeys(typed))
    )
    passed = {name: options[name] for name in ("negative", "seed", "jobs")}
    found = breeder.suggest(tableaux, settings, features=chart_of(**typed), **passed)
    click.echo(found.to_json() if as_json else found)
    if options["out"]:
        found.save(options["out"])
