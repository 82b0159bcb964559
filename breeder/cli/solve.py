"""Commands for phonology problems: solve one, and produce new words from its answer."""

from typing import Any

import click

import breeder
from breeder.cli import options as shared

wug_options = shared.together(
    click.option(
        "--wugs",
        metavar="WUGS",
        help="A table of forms proposed for wugs, each to get its probability.",
    ),
    click.option("--ratings", metavar="COLUMN", help="The column of WUGS with people's ratings."),
    click.option(
        "--counts", metavar="COLUMN", help="The column of WUGS: how many people chose each form."
    ),
)


@click.command()
@click.argument("table", type=click.Path())
@shared.features_option
@shared.constraint_option
@shared.pairs(
    "--underlying",
    "underlying",
    "NAME=FORM",
    "Fix the underlying form of a stem, or a cell's affixes, as in plural=-z.",
    example="plural=-z",
)
@shared.confine
@wug_options
@shared.column
@shared.spelling_options
@shared.job_options
def solve(table: str, **options: Any) -> None:
    """Find underlying forms and a short grammar for the alternations or the stress in TABLE.

    TABLE has the columns input and word; or stem, cell and word; or a row for each stem and a
    column for each cell. The name lumi stands for a bundled problem.

    \b
    Example:
      breeder solve lumi --out results/lumi
    """
    shared.run_job(breeder.solve, table, options)


@click.command()
@shared.saved_folder
@click.argument("items", type=click.Path(), required=False)
@click.option(
    "--input", "inputs", metavar="FORM", multiple=True, help="An input, for want of ITEMS."
)
@click.option("--known", metavar="TABLE", type=click.Path(), help="Words of new stems.")
@click.option("--top", default=1, help="Outputs for each item [1].")
@click.option("--run", type=int, help="Which run [the best].")
@wug_options
@click.option("--plot", type=click.Path(), help="Save a plot of the wug test: .png, .pdf or .svg.")
@shared.overwrite_file
@shared.column
def produce(folder: str, items: str | None, inputs: tuple[str, ...], **options: Any) -> None:
    """Print the likeliest output of each of ITEMS, by the answer that `breeder solve` saved in DIR.

    ITEMS is a table with the column input, or with the columns stem and cell. An item that has no
    output has an empty word, and is reported on standard error. With --wugs, it prints instead the
    probability of each form that you propose.

    \b
    Example:
      breeder produce results/lumi --input sab+ta --top 3
    """
    test = {name: options.pop(name) for name in ("wugs", "ratings", "counts", "plot")}
    del options["overwrite"]  # which check_output reads
    if [bool(items), bool(inputs), bool(test["wugs"])].count(True) != 1:
        raise click.UsageError("Give one of ITEMS, --input and --wugs.")
    if test["wugs"]:
        return _wug_test(folder, options["run"], **test)
    if any(test.values()):
        raise click.UsageError("--ratings, --counts and --plot go with --wugs.")
    rows = breeder.produce(folder, items or inputs, **options)
    names = ["input", "word", "probability", "parse"]
    if any(row.cell for row in rows):
        names = ["stem", "cell", *names]
    shared.print_columns({name: [getattr(row, name) for row in rows] for name in names})
    shared.print_notes(*dict.fromkeys(row.fault for row in rows))
    return None


def _wug_test(folder: str, run: int | None, wugs: str, plot: str | None, **columns: Any) -> None:
    test = breeder.wug_test(folder, wugs, run=run, **columns)
    if plot:
        shared.check_output(plot, wugs)
        shared.save_plot(test.plot(), plot)
    shared.print_columns(test.columns())
    shared.print_notes(test.agreement)
