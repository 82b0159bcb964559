"""`breeder draw`: constraints and words as trees."""

import click


@click.command()
@click.argument("constraints", metavar="CONSTRAINT...", nargs=-1, required=True)
@click.option("--word", is_flag=True, help="The arguments are words, not constraints.")
@click.option("--features", metavar="CHART", help="A feature chart to use in place of IPA.")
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
def draw(
    constraints: tuple[str, ...],
    word: bool,
    features: str | None,
    expand: bool,
    captions: tuple[str, ...],
    out: str | None,
    format: str | None,
) -> None:
    """Draw constraints or words as trees, side by side."""
    import phonology

    chart = phonology.read_chart(features) if features else phonology.IPA
    items = [phonology.read_word(text, chart) if word else text for text in constraints]
    drawing = phonology.Drawing(items, captions or True, chart=chart, expand=expand)
    if out:
        drawing.save(out, format)
    else:
        click.echo(drawing.render(format or "text"))
