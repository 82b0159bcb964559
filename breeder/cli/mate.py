"""`breeder mate`: one birth, as in the paper's Figure 3."""

import click

import breeder
import phonology


@click.command()
@click.argument("parents", metavar="CONSTRAINT CONSTRAINT", nargs=2)
@click.option("--seed", type=int, help="Makes the result repeatable.")
@click.option("--features", metavar="CHART", help="A feature chart to use in place of IPA.")
@click.option("--out", metavar="FILE", help="Draw into a .svg, .pdf, .png or .tex file.")
def mate(parents: tuple[str, str], seed: int | None, features: str | None, out: str | None) -> None:
    """Draw two parents, their offspring and its mutant side by side.

    \b
    Example:
      breeder mate '*[σ V' '*[Dor][-back]' --seed 1
    """
    chart = phonology.read_chart(features) if features else phonology.IPA
    drawing = breeder.cross(*parents, seed, chart).drawing()
    if out:
        drawing.save(out)
    else:
        click.echo(drawing)
