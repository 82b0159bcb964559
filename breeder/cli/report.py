"""`breeder report`: a folder of results as one page."""

from typing import Any

import click

import breeder


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path())
@click.option("--out", metavar="FILE", help="Where to write it [DIR/report.html].")
@click.option("--runs", default=1000, type=click.IntRange(0), help="Runs to explore [1000].")
@click.option("--ancestry", type=click.IntRange(0), help="Runs to replay [a few seconds' worth].")
@click.option("--jobs", default=-1, help="Worker processes. -1 is one for each core [-1].")
@click.option("--quiet", is_flag=True, help="Show no progress.")
def report(folder: str, out: str | None, quiet: bool, **options: Any) -> None:
    """Write one HTML file, which works offline, to explore a run folder or a comparison."""
    click.echo(breeder.write_report(folder, out, progress=not quiet, **options))
