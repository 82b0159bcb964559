"""`breeder learn`: a phonotactic grammar from a word list."""

from pathlib import Path
from typing import Any

import click

import breeder
from breeder.cli.options import overrides


@click.command()
@click.argument("words", type=click.Path())
@click.option(
    "--features",
    metavar="CHART",
    type=click.Path(dir_okay=False),
    help="A feature chart with a row for each segment. Without one, words are IPA.",
)
@click.option("--out", type=click.Path(), help="The folder for the results [results/NAME].")
@click.option("--runs", type=int, help="How many grammars to breed [1].")
@click.option("--seed", type=int, help="The seed from which each run's own derives.")
@click.option("--tier", "tiers", metavar="CLASS", multiple=True, help="A tier to try, such as V.")
@click.option(
    "--constraint",
    "constraints",
    metavar="TREE",
    multiple=True,
    help="A constraint to start from. It stays in the grammar.",
)
@click.option(
    "--set",
    "assignments",
    metavar="KEY=VALUE",
    multiple=True,
    help="Change a setting, as in grammar_size=30 or generations=100.",
)
@click.option("--jobs", default=1, help="Worker processes for the runs. -1 is one for each core.")
@click.option("--overwrite", is_flag=True, help="Replace the results in the folder.")
@click.option("--quiet", is_flag=True, help="Show no progress bar.")
def learn(
    words: str,
    out: str | None,
    runs: int | None,
    seed: int | None,
    tiers: tuple[str, ...],
    constraints: tuple[str, ...],
    assignments: tuple[str, ...],
    quiet: bool,
    **options: Any,
) -> None:
    """Breed a weighted grammar from the lexicon in the file WORDS.

    WORDS has a word on each line, with a frequency after a tab if you wish, or is a table with the
    columns word and frequency.

    \b
    Example:
      breeder learn shona.txt --features shona-features.txt --out results/shona
    """
    folder = Path(out or Path("results", Path(words).stem))
    given = {
        name: value for name, value in [("tiers", tiers), ("constraints", constraints)] if value
    }
    settings = overrides(assignments, runs=runs, seed=seed) | given
    breeder.learn(words, folder, settings, progress=not quiet, **options)
    click.echo((folder / "summary.txt").read_text(encoding="utf-8"))
    click.echo(f"The whole grammar is in {folder}. Try: breeder inspect {folder}")
