"""`breeder report`: a folder of results as one page."""

import click

import breeder


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path())
@click.option("--out", metavar="FILE", help="Where to write it [DIR/report.html].")
@click.option("--runs", default=1000, type=click.IntRange(0), help="Runs to explore [1000].")
@click.option("--ancestry", type=click.IntRange(0), help="Runs to replay for ancestry [up to 50].")
@click.option("--quiet", is_flag=True, help="Show no progress bar.")
def report(folder: str, out: str | None, runs: int, ancestry: int | None, quiet: bool) -> None:
    """Write one HTML file, which works offline, to explore a run folder or a comparison."""
    click.echo(breeder.write_report(folder, out, runs=runs, ancestry=ancestry, progress=not quiet))
