"""Commands for phonology problems: solve one, and produce new words from its answer."""

import sys
from pathlib import Path
from typing import Any

import click

import breeder
from breeder.cli.options import (
    column,
    constraint_option,
    features_option,
    job_keywords,
    job_options,
    reported,
    spelling_options,
)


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
@column
@spelling_options
@job_options
def solve(
    table: str, constraints: tuple[str, ...], underlying: tuple[str, ...], **options: Any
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
    given = {"constraints": constraints, "underlying": dict(t.split("=", 1) for t in underlying)}
    keywords["settings"] |= {name: value for name, value in given.items() if value}
    with reported(keywords["out"]):
        breeder.solve(table, **keywords)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path())
@click.argument("items", type=click.Path(), required=False)
@click.option(
    "--input", "inputs", metavar="FORM", multiple=True, help="An input, for want of ITEMS."
)
@click.option("--known", metavar="TABLE", type=click.Path(), help="Words of new stems.")
@click.option("--top", default=1, help="Outputs for each item [1].")
@click.option("--run", type=int, help="Which run [the best].")
@column
def produce(folder: str, items: str | None, inputs: tuple[str, ...], **options: Any) -> None:
    """Print the likeliest output of each of ITEMS, by the answer that `breeder solve` saved in DIR.

    ITEMS is a table with the column input, or with the columns stem and cell. An item that has no
    output has an empty word, and is reported on standard error.

    \b
    Example:
      breeder produce results/lumi --input sab+ta --top 3
    """
    from phonology.tables import write_table

    if bool(items) == bool(inputs):
        raise click.UsageError("Give either ITEMS or --input.")
    rows = breeder.produce(folder, items or inputs, **options)
    names = ["stem", "cell"] * any(row.cell for row in rows)
    names += ["input", "word", "probability", "parse"]
    write_table(sys.stdout, names, ([getattr(row, name) for name in names] for row in rows))
    for fault in dict.fromkeys(row.fault for row in rows if row.fault):
        click.echo(fault, err=True)
