"""Commands for phonology problems: solve one, and produce new words from its answer."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import breeder
from breeder.cli.options import (
    check_output,
    column,
    constraint_option,
    features_option,
    job_keywords,
    job_options,
    reported,
    saved_folder,
    spelling_options,
)


def wug_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, metavar, text in (
        ("--counts", "COLUMN", "The column of WUGS with how many people chose each form."),
        ("--ratings", "COLUMN", "The column of WUGS with people's ratings."),
        ("--wugs", "WUGS", "A table of forms proposed for wugs, each to get its probability."),
    ):
        command = click.option(name, metavar=metavar, help=text)(command)
    return command


@click.command()
@click.argument("table", type=click.Path())
@features_option
@constraint_option
@click.option(
    "--underlying",
    metavar="NAME=FORM",
    multiple=True,
    help="Fix the underlying form of a stem, or a cell's affixes, as in plural=-z.",
)
@click.option(
    "--confine", metavar="textbook|FILE", help="Try only the textbook's constraints, or a file's."
)
@wug_options
@column
@spelling_options
@job_options
def solve(
    table: str,
    constraints: tuple[str, ...],
    underlying: tuple[str, ...],
    confine: str | None,
    **options: Any,
) -> None:
    """Find underlying forms and a short grammar for the alternations or the stress in TABLE.

    TABLE has the columns input and word; or stem, cell and word; or a row for each stem and a
    column for each cell. The name lumi stands for a bundled problem.

    \b
    Example:
      breeder solve lumi --out results/lumi
    """
    if not all("=" in text for text in underlying):
        raise click.BadParameter("write NAME=FORM, as in plural=-z.", param_hint="--underlying")
    keywords = job_keywords(Path(table).stem, options)
    fixed = dict(text.split("=", 1) for text in underlying)
    given = {"constraints": constraints, "underlying": fixed, "confine": confine}
    keywords["settings"] |= {name: value for name, value in given.items() if value}
    with reported(keywords["out"]):
        breeder.solve(table, **keywords)


@click.command()
@saved_folder
@click.argument("items", type=click.Path(), required=False)
@click.option(
    "--input", "inputs", metavar="FORM", multiple=True, help="An input, for want of ITEMS."
)
@click.option("--known", metavar="TABLE", type=click.Path(), help="Words of new stems.")
@click.option("--top", default=1, help="Outputs for each item [1].")
@click.option("--run", type=int, help="Which run [the best].")
@wug_options
@click.option("--plot", type=click.Path(), help="Save a plot of the wug test: .png, .pdf or .svg.")
@click.option("--overwrite", is_flag=True, help="Replace a file that is there.")
@column
def produce(folder: str, items: str | None, inputs: tuple[str, ...], **options: Any) -> None:
    """Print the likeliest output of each of ITEMS, by the answer that `breeder solve` saved in DIR.

    ITEMS is a table with the column input, or with the columns stem and cell. An item that has no
    output has an empty word, and is reported on standard error. With --wugs, it prints instead the
    probability of each form that you propose.

    \b
    Example:
      breeder produce results/lumi --input sab+ta --top 3
    """
    from phonology.tables import write_table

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
    write_table(sys.stdout, names, ([getattr(row, name) for name in names] for row in rows))
    for fault in dict.fromkeys(row.fault for row in rows if row.fault):
        click.echo(fault, err=True)
    return None


def _wug_test(folder: str, run: int | None, wugs: str, plot: str | None, **columns: Any) -> None:
    from phonology.tables import write_columns

    test = breeder.wug_test(folder, wugs, run=run, **columns)
    if plot:
        from breeder.figures import save_figure

        check_output(plot, wugs)
        save_figure(test.plot(), plot)
    write_columns(sys.stdout, test.columns())
    if test.agreement:
        click.echo(test.agreement, err=True)
