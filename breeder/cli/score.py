"""`breeder score`: the harmony of any words under a saved grammar."""

import sys

import click

import breeder
from breeder.cli.options import column, saved_folder, which_run, which_trial


@click.command()
@saved_folder
@click.argument("words", type=click.Path())
@which_run
@which_trial
@click.option("--violations", is_flag=True, help="List the constraints that mark each word.")
@click.option(
    "--ratings",
    metavar="COLUMN",
    help="Also report, on standard error, how the scores correlate with this column.",
)
@column
def score(
    folder: str,
    words: str,
    run: int | None,
    trial: int | None,
    violations: bool,
    ratings: str,
    columns: dict[str, str],
) -> None:
    """Print the harmony of each word in the file WORDS. Higher is better.

    DIR comes from `breeder learn` or `breeder run`. WORDS has a word on each line, or is a table
    with the column word. Its other columns are passed on. A word that cannot be read has no
    harmony, and is reported on standard error. A lexicon's folder also gives wordlikeness, which
    grades the words that harmony finds equally possible.

    \b
    Example:
      breeder score results/english ratings.tsv --ratings rating > scores.tsv
    """
    from phonology.tables import write_columns

    scores = breeder.score(folder, words, run, trial, columns=columns)
    measures = scores.measures if ratings else []
    agreements = [f"{name}: {scores.agreement(ratings, name)}" for name in measures]
    write_columns(sys.stdout, scores.columns(violations))
    for line in [*scores.notes(), *agreements]:
        click.echo(line, err=True)
