"""Commands for single trees: draw, marks and mate."""

from typing import Any

import click

import breeder
import phonology
from breeder.cli.options import chart_of, check_output, features_option, spelling_options


@click.command()
@click.argument("constraints", metavar="CONSTRAINT...", nargs=-1, required=True)
@click.option("--word", is_flag=True, help="The arguments are words, not constraints.")
@features_option
@click.option("--expand", is_flag=True, help="Show the features of whole segments too.")
@click.option("--caption", "captions", multiple=True, help="A caption. Give one for each tree.")
@click.option(
    "--out", metavar="FILE", help="Write .svg, .pdf, .png, .tex, .txt, .json or .graphml."
)
@click.option(
    "--format",
    type=click.Choice(["text", "svg", "forest", "tex", "json", "graphml"]),
    help="What to write: text by default, forest to paste into LaTeX, tex for a whole document.",
)
@spelling_options
def draw(
    constraints: tuple[str, ...],
    word: bool,
    features: str | None,
    expand: bool,
    captions: tuple[str, ...],
    out: str | None,
    format: str | None,
    **spelling: Any,
) -> None:
    """Draw constraints or words as trees, side by side."""
    check_output(out, features)
    chart = chart_of(features, **spelling)
    items = [phonology.read_word(text, chart) if word else text for text in constraints]
    drawing = phonology.Drawing(items, captions or True, chart=chart, expand=expand)
    if out:
        drawing.save(out, format)
    else:
        click.echo(drawing.render(format or "text"))


# A constraint or an affix may start with a dash, so unknown options are arguments. -h is left out
# because click would find it inside one such as -[+high].
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("constraint")
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@features_option
@spelling_options
def marks(constraint: str, words: tuple[str, ...], features: str | None, **spelling: Any) -> None:
    """Count the marks that CONSTRAINT gives to each WORD.

    Prints a line for each word: the word, a tab and the number. Put the constraint in quotes.

    \b
    Example:
      breeder marks '*[-son +voice]]σ' bad bad.lid bat
    """
    for text in (constraint, *words):
        if text.startswith("--"):
            raise click.NoSuchOption(text, possibilities=["--features", "--alphabet", "--spell"])
    chart = chart_of(features, **spelling)
    counts = phonology.mark_table([constraint], words, chart)[0].tolist()
    click.echo("\n".join(f"{word}\t{count}" for word, count in zip(words, counts, strict=True)))


@click.command()
@click.argument("parents", metavar="CONSTRAINT CONSTRAINT", nargs=2)
@click.option("--seed", type=int, help="Makes the result repeatable.")
@features_option
@click.option("--out", metavar="FILE", help="Draw into a .svg, .pdf, .png or .tex file.")
def mate(parents: tuple[str, str], seed: int | None, features: str | None, out: str | None) -> None:
    """Draw two parents, their offspring and its mutant side by side.

    \b
    Example:
      breeder mate '*[σ V' '*[Dor][-back]' --seed 1
    """
    check_output(out, features)
    chart = phonology.read_chart(features) if features else phonology.IPA
    drawing = breeder.cross(*parents, seed, chart).drawing()
    if out:
        drawing.save(out)
    else:
        click.echo(drawing)
