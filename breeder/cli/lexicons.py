"""Commands for word lists: learn a grammar from one, and score or sample words."""

from typing import Any

import click

import breeder
from breeder.cli import options as shared


@click.command()
@click.argument("words", type=click.Path())
@shared.features_option
@click.option("--tier", "tiers", metavar="CLASS", multiple=True, help="A tier to try, such as V.")
@shared.constraint_option
@shared.reading_options
@shared.job_options
def learn(words: str, **options: Any) -> None:
    """Breed a weighted grammar from the lexicon in the file WORDS.

    WORDS has a word on each line, with a frequency after a tab if you wish, or is a table with the
    columns word and frequency. WikiPron, ipa-dict, CLDF and CorpusTools files are read as they are.

    \b
    Example:
      breeder learn shona.txt --features shona-features.txt --out results/shona
    """
    shared.run_job(breeder.learn, words, options)


@click.command()
@shared.saved_folder
@click.option("--count", default=20, help="How many words [20].")
@click.option("--length", type=int, help="Segments in each word [as in the lexicon].")
@click.option("--least-harmony", type=float, help="Keep no word below this. 0 breaks nothing.")
@click.option("--most-harmony", type=float, help="Keep no word above this, such as -3.")
@click.option("--violations", is_flag=True, help="List the constraints that mark each word.")
@shared.which_run
@click.option("--seed", default=0, help="Another seed gives other words.")
def sample(folder: str, count: int, violations: bool, **options: Any) -> None:
    """Print new words, with their scores, from a grammar that `breeder learn` saved in DIR.

    \b
    Example:
      breeder sample results/english --count 40 --length 5 --least-harmony 0
    """
    scores = breeder.sample(folder, count, **options)
    shared.print_columns(scores.columns(violations))
    if len(scores.words) < count:
        click.echo(f"Only {len(scores.words)} such words turned up.", err=True)


@click.command()
@shared.saved_folder
@click.argument("words", type=click.Path())
@shared.which_moment
@click.option("--violations", is_flag=True, help="List the constraints that mark each word.")
@click.option(
    "--ratings",
    metavar="COLUMN",
    help="Also report, on standard error, how the scores correlate with this column.",
)
@shared.column
def score(violations: bool, ratings: str | None, **arguments: Any) -> None:
    """Print the harmony of each word in the file WORDS. Higher is better.

    DIR comes from `breeder learn` or `breeder run`. WORDS has a word on each line, or is a table
    with the column word. Its other columns are passed on. A word that cannot be read has no
    harmony, and is reported on standard error. A lexicon's folder also gives wordlikeness, which
    grades the words that harmony finds equally possible.

    \b
    Example:
      breeder score results/english ratings.tsv --ratings rating > scores.tsv
    """
    scores = breeder.score(**arguments)
    agreements = [f"{m}: {scores.agreement(ratings, m)}" for m in scores.measures if ratings]
    shared.print_columns(scores.columns(violations))
    shared.print_notes(*scores.notes(), *agreements)
