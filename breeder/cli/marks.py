"""`breeder marks`: how often a constraint matches each word."""

import click

import phonology


# A constraint or an affix may start with a dash, so unknown options are arguments. -h is left out
# because click would find it inside one such as -[+high].
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("constraint")
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option(
    "--features",
    metavar="CHART",
    type=click.Path(dir_okay=False),
    help="A feature chart with a row for each segment. Without one, words are IPA.",
)
def marks(constraint: str, words: tuple[str, ...], features: str | None) -> None:
    """Count the marks that CONSTRAINT gives to each WORD.

    Prints a line for each word: the word, a tab and the number. Put the constraint in quotes.

    \b
    Example:
      breeder marks '*[-son +voice]]σ' bad bad.lid bat
    """
    for text in (constraint, *words):
        if text.startswith("--"):
            raise click.NoSuchOption(text, possibilities=["--features", "--help"])
    chart = phonology.read_chart(features) if features else phonology.IPA
    counts = phonology.mark_table([constraint], words, chart)[0].tolist()
    click.echo("\n".join(f"{word}\t{count}" for word, count in zip(words, counts, strict=True)))
