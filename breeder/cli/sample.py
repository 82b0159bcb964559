"""`breeder sample`: new words from a lexicon's grammar."""

import sys
from typing import Any

import click

import breeder


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path())
@click.option("--count", default=20, help="How many words [20].")
@click.option("--length", type=int, help="Segments in each word [as in the lexicon].")
@click.option("--least-harmony", type=float, help="Keep no word below this. 0 breaks nothing.")
@click.option("--most-harmony", type=float, help="Keep no word above this, such as -3.")
@click.option("--violations", is_flag=True, help="List the constraints that mark each word.")
@click.option("--run", type=int, help="Which run [the first].")
@click.option("--seed", default=0, help="Another seed gives other words.")
def sample(folder: str, count: int, violations: bool, **options: Any) -> None:
    """Print new words, with their harmonies, from a grammar that `breeder learn` saved in DIR.

    \b
    Example:
      breeder sample results/english --count 40 --length 5 --least-harmony 0
    """
    from phonology.tables import write_table

    scores = breeder.sample(folder, count, **options)
    columns = scores.columns(violations)
    write_table(sys.stdout, list(columns), zip(*columns.values(), strict=True), verbatim=True)
    if len(scores.words) < count:
        click.echo(f"Only {len(scores.words)} such words turned up.", err=True)
