"""Commands for word lists: learn a grammar from one, and score or sample words."""

import sys
from pathlib import Path
from typing import Any

import click

import breeder
from breeder.cli.options import (
    constraint_option,
    features_option,
    job_keywords,
    job_options,
    reading_options,
    reported,
    saved_folder,
    which_run,
)


@click.command()
@click.argument("words", type=click.Path())
@features_option
@click.option("--tier", "tiers", metavar="CLASS", multiple=True, help="A tier to try, such as V.")
@constraint_option
@reading_options
@job_options
def learn(words: str, tiers: tuple[str, ...], constraints: tuple[str, ...], **options: Any) -> None:
    """Breed a weighted grammar from the lexicon in the file WORDS.

    WORDS has a word on each line, with a frequency after a tab if you wish, or is a table with the
    columns word and frequency. WikiPron, ipa-dict, CLDF and CorpusTools files are read as they are.

    \b
    Example:
      breeder learn shona.txt --features shona-features.txt --out results/shona
    """
    keywords = job_keywords(Path(words).stem, options)
    given = {"tiers": tiers, "constraints": constraints}
    keywords["settings"] |= {name: value for name, value in given.items() if value}
    with reported(keywords["out"]):
        breeder.learn(words, **keywords)


@click.command()
@saved_folder
@click.option("--count", default=20, help="How many words [20].")
@click.option("--length", type=int, help="Segments in each word [as in the lexicon].")
@click.option("--least-harmony", type=float, help="Keep no word below this. 0 breaks nothing.")
@click.option("--most-harmony", type=float, help="Keep no word above this, such as -3.")
@click.option("--violations", is_flag=True, help="List the constraints that mark each word.")
@which_run
@click.option("--seed", default=0, help="Another seed gives other words.")
def sample(folder: str, count: int, violations: bool, **options: Any) -> None:
    """Print new words, with their scores, from a grammar that `breeder learn` saved in DIR.

    \b
    Example:
      breeder sample results/english --count 40 --length 5 --least-harmony 0
    """
    from phonology.tables import write_columns

    scores = breeder.sample(folder, count, **options)
    write_columns(sys.stdout, scores.columns(violations))
    if len(scores.words) < count:
        click.echo(f"Only {len(scores.words)} such words turned up.", err=True)
