"""`breeder fit`: the best weights for some tableaux."""

from typing import Any

import click

from breeder.cli import tableau_options as shared


@click.command()
@shared.source
@shared.priors
@shared.initial
@shared.fitting
@click.option(
    "--tolerance", default=1e-8, show_default=True, help="The slope at which the search stops."
)
@click.option("--show", is_flag=True, help="Print the tableaux too.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@shared.folder
def fit(**options: Any) -> None:
    """Find the MaxEnt weights that fit some tableaux best.

    TABLEAUX is a table from OTSoft, maxent.ot, hgR or Prickett's learner, as text or a workbook;
    or a Praat OTGrammar, with its PairDistribution as PAIRS.
    """
    from breeder import maxent
    from breeder.runs.folders import check_free, claim

    if options["show"] and options["as_json"]:
        raise click.UsageError("Choose one of --show and --json.")
    if options["out"]:
        check_free(options["out"], options["overwrite"])
    tableaux = shared.tableaux_of(options)
    result = maxent.fit(
        tableaux,
        shared.prior_of(options, tableaux),
        initial=shared.initial_of(options),
        tolerance=options["tolerance"],
        **shared.fitting_of(options),
    )
    if options["show"]:
        click.echo(maxent.text_tableaux(tableaux, result.weights) + "\n")
    click.echo(maxent.fit_json(result) if options["as_json"] else result)
    if options["out"]:
        maxent.save_fit(result, claim(options["out"], options["overwrite"]))
